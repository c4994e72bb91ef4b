"""Compare a run's alarms with those of the run before, and record them in the lake's journal."""

import time
from datetime import UTC, datetime

import msgspec

from ..lake.journal import Alarm, Delivery, Entry, Journal
from ..warehouse import journal_tables
from ..warehouse.connection import Connection
from ..warehouse.schema import sql_files


def _measure_incidents(db: Connection) -> None:
    """Give each incident in report.records the times and counts of the jobs that it hit."""
    db.execute(f"create or replace table report.spells as {sql_files.query('spells')}")
    earliest = dict(db.execute("select kind, min(after_at) from report.spells group by kind").fetchall())
    for file in sql_files.with_key("times"):
        if starts := [earliest[kind] for kind in file.listed("times") if earliest.get(kind)]:
            db.execute(f"create or replace table report.measured as {file.code}", {"after_at": min(starts)})
            changes = {
                name: f"coalesce(measured.{name}, own.{name})" for name in db.sql("from report.measured").columns
            }
            # An incident that lasts has no end yet.
            changes["ended_at"] = f"case when own.ended_at is not null then {changes['ended_at']} end"
            listed = ", ".join(f"{name} = {value}" for name, value in changes.items() if name != "place")
            db.execute(f"update report.records as own set {listed} from report.measured where own.rowid = place")


def _carried_over(deliveries: list[Delivery]) -> list[Delivery]:
    """A delivery that has worked again is no problem of the next run."""
    mended = {"failed_since": None, "error": None, "resolved_at": None}
    return [msgspec.structs.replace(own, **mended) if own.resolved_at else own for own in deliveries]


def record(db: Connection, journal: Journal, amending: Entry | None = None) -> Entry:
    """Write the run's entry. `facts.add_alarms` has been called on the database.

    A run passes its own entry as `amending` if something has gone wrong since it wrote that.
    """
    number = amending.number if amending else journal.next_number()
    seen_at = amending.seen_at if amending else datetime.fromtimestamp(time.time(), UTC)
    previous = journal.latest(before=number)
    for table in ("previous", "records"):
        db.execute(f"create or replace table report.{table} as from internal.alarm_records limit 0")
    journal_tables.insert(db, "report.previous", journal_tables.records([previous] if previous else []))
    run = {"entry": number, "seen_at": seen_at}
    db.execute(f"insert into report.records by name {sql_files.query('next_records')}", run)
    _measure_incidents(db)

    rows = db.execute("select records from report.records order by alarm_id, state").fetchall()
    [(data_at, batch)] = db.execute("select pool_now(), max(run) from report.runs").fetchall()
    entry = Entry(
        number=number,
        batch=batch,
        seen_at=seen_at,
        data_at=data_at,
        alarms=[Alarm(**{name: row[name] for name in Alarm.__struct_fields__}) for (row,) in rows],
        deliveries=amending.deliveries if amending else _carried_over(previous.deliveries if previous else []),
    )
    journal.write(entry)
    return entry
