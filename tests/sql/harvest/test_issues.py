from condorlake.lake.manifest import Manifest, Stream
from condorlake.warehouse import bookkeeping
from condorlake.warehouse.runner import Runner
from tests.databases import at, rows_of, warehouse_of
from tests.helpers import rows


def test_the_issues_of_a_dump_go_when_it_is_read_again_whole():
    cut = {"stream": 1, "path": "/dump", "code": "record_unfinished"}
    with warehouse_of(issues=[cut, cut | {"stream": 2}]) as db:
        again = Stream(id=3, path="/dump", form="long", replaces=1, modified_at=0)
        Runner(db).run(bookkeeping.tables(Manifest(streams=[again])))
        assert rows(db, "select stream from issues") == [(2,)]


def test_the_reports_of_a_lasting_problem_are_one_row_until_it_ends():
    problem = {"kind": "source", "code": "source_failed", "path": "schedd:ap1", "is_lasting": True}
    found = rows_of(
        "ingest_issues",
        "first_seen_at, resolved_at, reason",
        ingest_runs=[{"run": run, "ended_at": at(run)} for run in range(1, 5)],
        issues=[problem | {"run": run, "reason": f"in run {run}"} for run in (1, 2, 4)],
        resolutions=[{"code": "source_failed", "path": "schedd:ap1", "run": 3}],
    )
    assert found == [(at(1), at(3), "in run 2"), (at(4), None, "in run 4")]
