"""A large dag_edges is exported in parts, and a part only when its DAGs' structure has changed."""

import pytest

from condorlake.config import Export, Settings
from condorlake.export import Selection, export
from tests.helpers import UTC, dagman_out, ingest, node_job, one, rows, write

EXPORTED = "'data/export/dag_edges/*.parquet'"


def dag(parents, children):
    above, below = [f"p{at}" for at in range(parents)], [f"c{at}" for at in range(children)]
    return (
        "".join(f"JOB {node} a.sub\n" for node in above + below) + f"PARENT {' '.join(above)} CHILD {' '.join(below)}\n"
    )


@pytest.mark.slow
def test_only_the_edges_of_dags_that_changed_are_written(tmp_path):
    def night(name, text, *lines, day=0, settings=UTC):
        out = dagman_out(*lines, status=None, start=day * 86400)
        ingest("data", write(tmp_path / "in", {f"{name}.dag": text, f"{name}.dag.dagman.out": out}))
        export(tmp_path / "data", settings, selection=Selection(["dag_edges"]))
        return {path.name: path.stat().st_ino for path in (tmp_path / "data/export/dag_edges").iterdir()}

    assert night("small", dag(2, 3)).keys() == {"all.parquet"}
    first = night("big", dag(400, 300))
    [big] = first.keys() - {"2026-03-01.parquet"}
    assert night("big", dag(400, 300), *node_job("p0", 10)) == first
    assert night("same_day", dag(1, 1))[big] == first[big]
    before = night("next_day", dag(1, 2), day=1)
    assert one("data", f"select count(*) from {EXPORTED}") == 120_000 + 6 + 1 + 2

    after = night("big", dag(400, 301), *node_job("p0", 10), *node_job("p1", 11))
    assert [name for name in after if after[name] != before[name]] == [big]
    assert rows("data", f"from {EXPORTED} order by all") == rows("data", "from dag_edges order by all")

    hidden = night("small", dag(2, 4), "more", settings=Settings(timezone="UTC", export=Export(pseudonymise=True)))
    assert big not in hidden
    assert one("data", f"select count(*), bool_and(parent like 'p-%') from {EXPORTED}") == (120_400 + 8 + 1 + 2, True)
