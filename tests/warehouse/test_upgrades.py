"""What a change to the program or the settings makes again, and that the rows are then those of a rebuild."""

from pathlib import Path

import msgspec
import pytest

from condorlake import export, repair
from condorlake.config import Alerts, Warehouse
from condorlake.export.relation import Relation
from condorlake.warehouse import upgrade
from condorlake.warehouse.extract import Extractor
from condorlake.warehouse.increments import days
from condorlake.warehouse.schema import sql_files
from tests.helpers import FIXTURES, SAMPLE, UTC, contents, finished, ingest, life, one, write

COMMENT = ("\nimport ", "\n# A new comment.\n\nimport ")
CODE = ("\nimport ", "\nNEW = 1\nimport ")
EVERYTHING = None


@pytest.mark.parametrize(
    ("file", "change", "redone"),
    [
        ("pipeline/parsers/events/fields.py", ('"""', '"""Now '), set()),
        ("pipeline/parsers/ads/columns.py", COMMENT, set()),
        ("pipeline/parsers/ads/fields.py", ("The job's owner.", "Its owner."), set()),
        (
            "pipeline/parsers/secrets/search.py",
            CODE,
            set(),
        ),  # the lake is masked when it is written, not when it is loaded
        ("sql/ledger/tables/attempts.sql", ("-- One shadow", "-- A shadow"), set()),
        ("sql/common/tables/thresholds.sql", ("max_starts bigint,", "max_starts bigint, new double,"), set()),
        ("sql/harvest/tables/newest_records.sql", ("+ 300", "+ 301"), set()),
        ("sql/ledger/macros/seconds_before.sql", ("least(", "greatest("), {"ledger"}),
        ("pipeline/parsers/dags/language.py", CODE, {"dags"}),
        ("sql/pool/staging/new_slots.sql", ("1 minute", "2 minute"), {"pool", "matching"}),
        ("pipeline/parsers/events/fields.py", ("SlotName", "Slot"), {"events", "ledger", "dags"}),
        ("pipeline/parsers/text.py", CODE, EVERYTHING),
        ("sql/jobs/tables/job_records.sql", ("'%dagman'", "'%dag'"), EVERYTHING),
    ],
)
@pytest.mark.slow
def test_only_the_subjects_whose_rows_could_differ_are_made_again(edit, file, change, redone):
    before = upgrade.subject_digests(UTC)
    if change[0] == '"""':
        change = (Path(file).read_text().partition("\n")[0][:12], '"""Now ')
    edit(file, *change)
    assert upgrade.subjects_to_redo(before, upgrade.subject_digests(UTC), UTC) == redone


def test_a_patch_release_of_duckdb_changes_no_subject_but_a_major_one_does(monkeypatch):
    before, version = upgrade.subject_digests(UTC), upgrade.duckdb.__version__
    monkeypatch.setattr(upgrade.duckdb, "__version__", f"{version}1")
    assert upgrade.subject_digests(UTC) == before
    monkeypatch.setattr(upgrade.duckdb, "__version__", f"1{version}")
    assert upgrade.subjects_to_redo(before, upgrade.subject_digests(UTC), UTC) is EVERYTHING


def test_with_keep_days_no_subject_is_made_again_alone():
    settings = msgspec.structs.replace(UTC, warehouse=Warehouse(keep_days=30))
    digests = upgrade.subject_digests(settings)
    assert upgrade.subjects_to_redo(digests | {"ledger": "other"}, digests, settings) is EVERYTHING


@pytest.fixture
def parsed(monkeypatch):
    """The tables of the lake that have been parsed again."""
    found, read = set(), Extractor.read
    monkeypatch.setattr(Extractor, "read", lambda self, piece: found.add(piece.part.table) or read(self, piece))
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "read_again"),
    [
        ("ledger/staging/ad_attempts", "as host_count", "+ 1 as host_count", set()),
        ("dags/tables/node_jobs", "as is_replanned", "is false as is_replanned", {"dags"}),
        ("events/tables/timelines", "as jobmanager", "|| '!' as jobmanager", {"dags", "events"}),
        ("pool/staging/new_slots", "machine_site as site", "machine_site || '!' as site", {"ads"}),
        ("jobs/tables/held_jobs", "where status = 'held'", "where false", set()),
    ],
)
def test_a_subject_that_is_made_again_has_the_rows_of_a_rebuild(edit, parsed, tmp_path, file, old, new, read_again):
    data, relations = tmp_path / "data", sql_files.public_relations().keys() - {"attention", "source_health"}
    damaged = write(tmp_path / "in", {"log": life(901).replace("2026-03-01 12:00:10", "2026-02-31 12:00:10")})
    ingest(data, *SAMPLE.glob("[hmq]*"), *SAMPLE.glob("dags/[fjm]*"), SAMPLE / "userlogs/held.log", damaged)
    before = contents(data, relations, rounded=True)
    edit(f"sql/{file}.sql", old, new)
    parsed.clear()
    ingest(data, SAMPLE / "userlogs/grid.log", *FIXTURES.glob("faults/jobs/*/*.log"))
    assert parsed == read_again
    upgraded = contents(data, relations, rounded=True)
    repair.rebuild(data, UTC)
    assert upgraded == contents(data, relations, rounded=True) != before


@pytest.mark.slow
def test_a_changed_view_or_description_is_only_defined_again(edit, parsed):
    ingest("data", folder := write(Path("in").resolve(), {"history": finished(1), "log": life(1)}))
    edit("sql/events/views/event_names.sql", "'submit execute", "'sent execute")
    edit("sql/harvest/views/source_files.sql", "per file read", "per file that was read")
    edit("sql/events/views/jobmanager_summary_daily.sql", "count(*) as submitted", "7::bigint as submitted")
    assert ingest("data", folder).is_published and not parsed
    assert one("data", "select event_name from events where event_number = 0") == "sent"
    assert one("data", "select submitted from jobmanager_summary") == 7
    assert "that was read" in one("data", "select max(comment) from duckdb_views() where view_name = 'source_files'")


@pytest.mark.slow
def test_another_threshold_works_out_only_what_reads_the_thresholds(monkeypatch, parsed):
    failed = finished(1, ExitCode=1, RemoteWallClockTime=100, RequestMemory=100, MemoryUsage=10)
    ingest("data", folder := write(Path("in").resolve(), {"history": failed, "log": life(2)}))
    export.export(Path("data"), UTC)
    assert one("data", "select count(*) from memory_suggestions") == 1

    summed, exported, has_rows, show = [], set(), days.has_rows_to_date, Relation._write_shown
    monkeypatch.setattr(days, "has_rows_to_date", lambda db, view: summed.append(view.name) or has_rows(db, view))
    monkeypatch.setattr(Relation, "_write_shown", lambda self, **more: exported.add(self._name) or show(self, **more))
    settings = msgspec.structs.replace(UTC, alerts=Alerts(quick_seconds=200))
    ingest("data", folder, settings=settings)
    export.export(Path("data"), settings)
    assert one("data", "select count(*) from memory_suggestions") == 0
    assert summed == ["daily_batches", "hourly_demand"] and not parsed
    assert "memory_suggestions" in exported and not exported & {"jobs", "job_attempts", "events"}
