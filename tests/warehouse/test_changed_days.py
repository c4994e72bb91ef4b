"""Which days of which relation a changed row bears on, by the headers alone."""

import random
import shutil

import pytest

from condorlake.warehouse.connection import FILE_NAME, attach_for_writing, connect
from condorlake.warehouse.increments import days, spread
from condorlake.warehouse.increments.watch import Watch
from condorlake.warehouse.schema import sql_files
from tests.databases import DAY, at, insert, warehouse_of
from tests.helpers import rows

RELATIONS = sql_files.with_key("days from")
JOB, COPY, OTHER = ({"cluster_id": cluster, "proc_id": 0} for cluster in (1, 2, 3))
# Each stored time is on a day of its own in March.
STORED = {
    "job_records": [
        JOB | {"ended_at": at(1 * DAY), "last_started_at": at(2 * DAY)},
        OTHER | {"ended_at": at(25 * DAY), "last_started_at": at(25 * DAY)},
    ],
    "attempts": [
        JOB | {"job_key": 11, "dated_at": at(3 * DAY), "job_ended_at": at(4 * DAY), "slot_started_at": at(5 * DAY), "slot_ended_at": at(7 * DAY)}
    ],
    "timelines": [
        JOB | {"job_key": 11, "global_job_id": "ap1#1.0#1", "first_event_at": at(8 * DAY)},
        COPY | {"job_key": 12, "first_event_at": at(9 * DAY)},
    ],
    "logged_attempts": [{"job_key": 11, "ended_at": at(10 * DAY)}],
    "job_pairs": [COPY | {"from_cluster": 1, "from_proc": 0}],
    "held_jobs": [JOB | {"last_started_at": at(11 * DAY)}],
    "plugin_transfers": [JOB | {"stream": 5, "started_at": at(12 * DAY)}],
    "queue_records": [JOB | {"snapshot_at": at(13 * DAY)}],
    "capacity_parts": [{"stream": 6, "sampled_at": at(14 * DAY)}],
    "node_jobs": [{"job_key": 11, "dag_path": "/a"}],
    "dag_logs": [{"dag_path": "/b", "log_path": "/b.dagman.log"}],
    "dagman_executions": [{"dag_path": "/c", "dagman_cluster_id": 70}],
    "dagman_attempts": [{"dag_path": path, "started_at": at(day * DAY)} for path, day in (("/a", 15), ("/b", 16), ("/c", 17))],
}  # fmt: skip
CHANGES = [
    ("job_records", JOB | {"ended_at": at(20 * DAY)}, "jobs", {20, 1}),
    ("job_records", JOB | {"ended_at": at(1 * DAY)}, "resource_usage", {1, 10}),
    ("distant_node_logs", {"logged_cluster_id": 1}, "jobs", {1}),
    ("distant_node_logs", {"logged_cluster_id": 1}, "queue_snapshots", {13}),
    ("queue_records", JOB | {"snapshot_at": at(20 * DAY)}, "queue_snapshots", {20}),
    ("node_jobs", {"job_key": 11}, "job_attempts", {3}),
    ("node_jobs", {"job_key": 11}, "usage_daily", {5, 6, 7}),
    ("node_jobs", {"job_key": 11}, "job_delays", {8}),
    ("node_jobs", {"dag_path": "/b"}, "dag_attempts", {16}),
    ("logged_attempts", {"job_key": 11, "ended_at": at(10 * DAY)}, "resource_usage", {1, 10}),
    ("job_pairs", {"cluster_id": 9, "proc_id": 0, "from_cluster": 1, "from_proc": 0}, "job_waste", {4}),
    ("job_pairs", JOB | {"from_cluster": 9, "from_proc": 0}, "daily_batches", {1}),
    ("timelines", JOB | {"first_event_at": at(8 * DAY)}, "jobmanager_summary_daily", {8, 9}),
    ("timelines", {"job_key": 11}, "dag_attempts", {15}),
    ("timelines", {"managed_dag_path": "/b"}, "dag_attempts", {16}),
    ("timelines", {"managed_dag_path": "/x", "cluster_id": 70}, "dag_attempts", {17}),
    ("job_words", {"job": "ap1#1.0#1"}, "dag_attempts", {15}),
    ("dag_evidence", {"dag_path": "/c"}, "dag_attempts", {17}),
    ("attempts", JOB, "transfers", {2, 11, 12}),
    ("transfer_streams", {"stream": 5}, "transfers", {2, 11, 12}),
    ("capacity_parts", {"stream": 6, "sampled_at": at(15 * DAY)}, "pool_samples", {14, 15}),
]


def test_every_table_that_a_dated_relation_reads_has_a_way_to_its_days():
    assert {file.name: unlinked for file in RELATIONS if (unlinked := spread.unlinked_tables(file))} == {}
    assert {file.name for file in sql_files.with_key("dated by")} == {file.name for file in RELATIONS}


def changed_days(db, watch, relation, monkeypatch):
    monkeypatch.setattr(sql_files, "with_key", lambda _: [sql_files.by_name()[relation]])
    spread.record(db, 1, watch.finish(), trimmed=())
    return days.changed(db, relation, 0)


@pytest.mark.parametrize(("table", "row", "relation", "expected"), CHANGES)
def test_a_new_row_changes_these_days(monkeypatch, table, row, relation, expected):
    with warehouse_of(**STORED) as db:
        db.execute(f"create temp table new_rows as from {table} limit 0")
        insert(db, "new_rows", [row])
        (watch := Watch(db)).note(table, "new_rows", 1)
        assert {day.day - 1 for day in changed_days(db, watch, relation, monkeypatch)} == expected


def test_a_row_that_is_written_again_as_it_was_changes_no_day(monkeypatch):
    with warehouse_of(**STORED) as db:
        watch = Watch(db)
        for sign in (-1, 1):
            watch.note("attempts", "attempts", sign)
        assert changed_days(db, watch, "job_attempts", monkeypatch) == set()


@pytest.mark.slow
def test_losing_any_stored_rows_changes_no_other_days_than_those_found(sample_data, tmp_path, monkeypatch):
    """The sample is of one day, so its rows are first scattered over a year."""
    chance, compared = random.Random(1), 0
    (file := shutil.copy(sample_data / FILE_NAME, tmp_path / FILE_NAME)).chmod(0o600)
    with connect() as db:
        attach_for_writing(db, file)
        db.execute("use warehouse.internal; create or replace macro warehouse_zone() as null::varchar")
        for table, first, last in {time for relation in RELATIONS for time in days.stored_times(relation)}:
            also = {"dated_at": {"started_at", "ended_at"}}.get(first, set())
            shifts = (f"{name} = {name} + to_days((hash(rowid) % 365)::integer)" for name in {first, last, *also})
            if table not in ("capacity_parts", "streams"):  # the parts of a sample are close in time
                db.execute(f"update {table} set {', '.join(shifts)}")
        for relation in RELATIONS:
            query = f"select ({relation.header['dated by']})::date, regexp_replace(r::varchar, '(\\.\\d{{5}})\\d+', '\\1', 'g') from {relation.name} r"
            before = set(rows(db, query))
            for table in spread.tables_of(relation):
                db.begin()
                lost = f"{table.name} where hash(rowid + {chance.randrange(99)}) % 12 = 0"
                (watch := Watch(db)).note(table.name, lost, -1)
                db.execute(f"delete from {lost}")
                differing = {day for day, _ in before ^ set(rows(db, query))}
                with monkeypatch.context() as patch:
                    assert differing <= changed_days(db, watch, relation.name, patch), (relation.name, table.name)
                compared += bool(differing)
                db.rollback()
    assert compared > 25
