"""Days that have changed, and narrowing a connection to them."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from ..connection import Connection
from ..schema import sql_files
from ..schema.sql_files import SqlFile

Day = date | None  # None stands for the rows that have no time

STRETCH_ROWS = 300_000


class StoredTime(NamedTuple):
    """An item of a `days from` line: `table.first`, or `table.first to last` for all days between two columns."""

    table: str
    first: str
    last: str


def stored_times(relation: SqlFile) -> list[StoredTime]:
    found = []
    for item in relation.listed("days from"):
        if not (parts := re.fullmatch(r"(\w+)\.(\w+)(?: to (\w+))?", item)):
            raise ValueError(f"sql/{relation.path}: its `days from` line must list items like table.column")
        found.append(StoredTime(parts[1], parts[2], parts[3] or parts[2]))
    return found


def has_rows_to_date(db: Connection, relation: SqlFile) -> bool:
    """False if the tables that date the relation are empty, so that it is too."""
    tests = [f"exists (from internal.{time.table})" for time in stored_times(relation)]
    return not tests or bool(db.execute(f"select {' or '.join(tests)}").fetchall()[0][0])


def changed(db: Connection, relation: str, after_run: int) -> set[Day] | None:
    """The days of a relation that loads after that run may have changed. None means all days."""
    query = "select distinct day, is_every_day from internal.changed_days where relation = ? and run > ?"
    found = db.execute(query, [relation, after_run]).fetchall()
    is_unknown = "days from" not in sql_files.by_name()[relation].header
    return None if is_unknown or any(is_every_day for _, is_every_day in found) else {day for day, _ in found}


def _stretches(days: Iterable[date], cut_at: Collection[date] = ()) -> list[list[date]]:
    found: list[list[date]] = []
    for day in sorted(days):
        if not found or day - found[-1][-1] > timedelta(1) or day in cut_at:
            found.append([])
        found[-1].append(day)
    return found


def _narrow(db: Connection, first: Day, last: Day) -> None:
    """None is no limit."""
    db.execute("set variable since = day_start($1::date)", [first])
    db.execute("set variable until = day_start($1::date + 1) - interval 1 microsecond", [last])


def _narrow_to_undated(db: Connection) -> None:
    db.execute("set variable since = timestamptz 'infinity'; reset variable until")


def _widen(db: Connection) -> None:
    db.execute("reset variable since; reset variable until")


def narrowed_to(db: Connection, days: set[Day]) -> Iterator[list[Day]]:
    """Yields each stretch of consecutive days that fits in memory, while the views show only that stretch."""
    for consecutive in _stretches(filter(None, days)):
        _narrow(db, consecutive[0], consecutive[-1])
        for stretch in _stretches(consecutive, cuts(db) if len(consecutive) > 1 else ()):
            _narrow(db, stretch[0], stretch[-1])
            yield list(stretch)
    if None in days:
        _narrow_to_undated(db)
        yield [None]
    _widen(db)


def cuts(db: Connection) -> list[date]:
    """Days that part what the views show into stretches which fit in memory."""
    return [day for (day,) in db.execute(sql_files.query("stretch_starts"), {"rows": STRETCH_ROWS}).fetchall()]


def all_of_them(db: Connection, cut_at: list[date]) -> Iterator[None]:
    """Yields while the views show one stretch after another, which together have every row once."""
    if not cut_at:
        yield
        return
    for first, after in pairwise([None, *cut_at, None]):
        _narrow(db, first, after and after - timedelta(1))
        yield
    _narrow_to_undated(db)
    yield
    _widen(db)
