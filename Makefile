PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark benchmark-quick soak docs

demo: .venv/installed
	$(BIN)/condorlake nightly --config data/sample/condorlake.toml
	@$(BIN)/condorlake overview
	@printf '\nJobmanager summary\n' && $(BIN)/condorlake sql "from jobmanager_summary"
	@printf '\nDelay medians\n' && $(BIN)/condorlake sql "from delay_medians"
	@printf '\nWhy DAGs failed\n' && $(BIN)/condorlake diagnose --config data/sample/condorlake.toml

# The fast tests. ARGS='-m slow' runs the slow ones instead, and ARGS='-m ""' runs all.
test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m fast $(ARGS)

# mypy cannot follow the package mapping in pyproject.toml, so it is shown the installed layout.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed && cp -r pipeline build/typed/condorlake && cp -r flows build/typed/condorlake
	MYPYPATH=build/typed $(BIN)/mypy --package condorlake
	$(BIN)/sqlfluff lint sql

benchmark: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.run $(ARGS)

benchmark-quick: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.quick $(ARGS)

# Needs root. The two versions of HTCondor live side by side.
soak: .venv/installed-dev
	rm -rf build/soak
	.ci/condor-pool install && CONDOR_POOL_SUITE=forky .ci/condor-pool install
	printf 'trixie\nforky\n' | xargs -P 2 -I SUITE env CONDOR_POOL_SUITE=SUITE $(BIN)/python -m tests.soak.run build/soak/SUITE $(ARGS)

docs: .venv/installed-dev
	$(BIN)/python -m tests.reference_pages

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

# uv installs the same versions several times faster than pip. It does not read pip's settings, so where only those
# lead to an index, pip does the work.
DEV := --quiet --constraint constraints.txt --editable '.[dask,dev]'
.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv && $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode $(DEV) \
		|| $(BIN)/pip install $(DEV)
	@touch .venv/installed $@
