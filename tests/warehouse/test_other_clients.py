"""Any supported DuckDB gets the same rows from the warehouse, however it opens the file."""

import json
import shutil
import subprocess
import sys
from datetime import date
from decimal import Decimal
from os import environ

import pytest

from condorlake.config import Rate, Settings
from condorlake.warehouse.schema import sql_files
from tests.accounts import shortage
from tests.benchmarks.days import Days
from tests.helpers import FIXTURES, SAMPLE, ingest, write

pytestmark = pytest.mark.slow

PROGRAM = r"""if True:
    import json, re, sys
    folder, file, opening, *queries = sys.argv[1:]
    sys.path.insert(0, folder)
    import duckdb
    db = duckdb.connect(file if opening == "file" else "", read_only=opening == "file", config={"autoload_known_extensions": False})
    if opening != "file":
        db.execute(f"attach '{file}' as lake (read_only)")
    db.execute("set enable_progress_bar = false; set timezone = 'UTC'")
    shorten = lambda text: re.sub(r"\d+\.\d+(e-\d+)?", lambda number: f"{round(float(number[0]), 9):.6f}", text)
    found = {query: sorted(shorten(json.dumps(row, default=str)) for row in db.sql(f"from {query}").fetchall()) for query in queries}
    print(json.dumps([duckdb.__version__, list(found.values())]))"""


def read(file, opening, folder=""):
    prefix = "lake." if opening == "attach" else ""
    names = list(sql_files.public_relations())
    queries = [prefix + name for name in names]
    if opening == "file":
        queries.append("job_attribute('Owner')")
    version, found = json.loads(
        subprocess.check_output([sys.executable, "-c", PROGRAM, folder, file, opening, *queries])
    )
    return version, dict(zip([*names, "job_attribute"], found, strict=False))


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    """Its file, and its rows by our own DuckDB. Ten made-up days give rows to the views that the sample leaves empty."""
    folder, pool = tmp_path_factory.mktemp("clients"), Days(300)
    ingest(folder / "data", SAMPLE)
    shutil.copytree(FIXTURES / "journal/notices", folder / "data/lake/notices")
    ingest(folder / "data", *FIXTURES.glob("faults/*"), *(pool.write(folder, day) for day in range(10)))
    return (file := folder / "data/warehouse.duckdb"), read(file, "file")[1]


def test_attached_under_any_name_without_use(warehouse):
    file, ours = warehouse
    assert [name for name, found in read(file, "attach")[1].items() if found != ours[name]] == []
    assert sum(not found for found in ours.values()) <= 4


needs_old_duckdb = pytest.mark.skipif(
    "CONDORLAKE_OLD_DUCKDB" not in environ,
    reason="needs DuckDB 1.4.5 in the folder that CONDORLAKE_OLD_DUCKDB names; .ci/run installs it",
)


@needs_old_duckdb
def test_charges_and_shortages_in_the_oldest_supported_version(tmp_path):
    """The other warehouse has no rates, and has samples of several pools."""
    settings = Settings(timezone="UTC", rates=(Rate(date(2026, 3, 2), Decimal("0.0123"), Decimal("1.5")),))
    ingest("data", write(tmp_path / "in", shortage.files("gpus")[0]), settings=settings)
    ours, theirs = (
        read("data/warehouse.duckdb", "file", folder)[1] for folder in ("", environ["CONDORLAKE_OLD_DUCKDB"])
    )
    assert all(ours[name] and theirs[name] == ours[name] for name in ("charges", "demand", "shortages"))


@needs_old_duckdb
@pytest.mark.parametrize("opening", ["file", "attach"])
def test_the_oldest_supported_version(warehouse, opening):
    file, ours = warehouse
    version, theirs = read(file, opening, environ["CONDORLAKE_OLD_DUCKDB"])
    assert version == "1.4.5"
    assert [name for name, found in theirs.items() if found != ours[name]] == []
