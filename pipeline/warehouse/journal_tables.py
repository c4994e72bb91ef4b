"""Fill the tables that hold the lake's journal: alarm_records, journal_problems, silence_records and notice_records."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import msgspec

from ..lake.journal import Entry, Journal
from .connection import Connection

_ENTRIES_AT_ONCE = 500


def insert(db: Connection, table: str, rows: Sequence[Any]) -> None:
    """Rows are dicts or Structs, and columns that they lack are NULL. JSON spares `attention` from loading Arrow."""
    if rows:
        found = db.sql(f"from {table}")
        columns = [{name: str(kind) for name, kind in zip(found.columns, found.types, strict=True)}]
        texts = [msgspec.json.encode(own).decode() for own in (rows, columns)]
        db.execute(f"insert into {table} select row.* from unnest(from_json(?, ?)) as given (row)", texts)


def records(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """The rows of alarm_records."""
    rows = []
    for entry in entries:
        run = {"entry": entry.number, "seen_at": entry.seen_at, "data_at": entry.data_at}
        rows += [run | msgspec.structs.asdict(alarm) for alarm in entry.alarms] or [run]
    return rows


def _delivery_problems(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    return [
        {"entry": entry.number, "run": entry.batch, "code": "delivery_failed", "path": own.name, "reason": own.error}
        | {"first_seen_at": own.failed_since, "resolved_at": own.resolved_at}
        for entry in entries
        for own in entry.deliveries
        if own.failed_since
    ]


def load_notices(db: Connection, journal: Journal, table: str) -> None:
    """Add the days of mails that `table` lacks. Its last day is read again, since more may have been sent on it."""
    known = {name for (name,) in db.execute(f"select distinct file from {table}").fetchall()}
    last = max(known, default="")
    db.execute(f"delete from {table} where file = ?", [last])
    rows = [
        {"file": file.name, **msgspec.structs.asdict(mail), "topics": None, **msgspec.structs.asdict(topic)}
        for file in journal.mail_days()
        if file.name == last or file.name not in known
        for mail in journal.read_mails(file)
        for topic in mail.topics
    ]
    insert(db, table, rows)


def load(db: Connection, journal: Journal) -> None:
    """Add the entries that the warehouse lacks. Its last one is read again, since a run may amend its own."""
    [(last,)] = db.execute("select coalesce(max(entry), 0) from internal.alarm_records").fetchall()
    entries = journal.since(last)
    while some := list(islice(entries, _ENTRIES_AT_ONCE)):
        for table, rows in (("alarm_records", records(some)), ("journal_problems", _delivery_problems(some))):
            if some[0].number == last:
                db.execute(f"delete from internal.{table} where entry = ?", [last])
            insert(db, f"internal.{table}", rows)
    db.execute("truncate internal.silence_records")
    insert(db, "internal.silence_records", journal.silences())
    load_notices(db, journal, "internal.notice_records")
    found = [
        {"code": "journal_unreadable", "path": str(file), "reason": why} for file, why in journal.unreadable.items()
    ]
    insert(db, "internal.journal_problems", found)
