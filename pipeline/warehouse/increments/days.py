"""Days that have changed, and narrowing a connection to them."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import pairwise

from .. import sql_files
from ..connection import Connection

Day = date | None  # None stands for the rows that have no time

STRETCH_ROWS = 300_000


def changed(db: Connection, subject: str, after_run: int) -> set[Day]:
    """The subjects are those of sql/queries/changed_days.sql."""
    query = "select distinct day from internal.changed_days where subject = ? and run > ?"
    return {day for (day,) in db.execute(query, [subject, after_run]).fetchall()}


def _stretches(days: Iterable[date]) -> list[list[date]]:
    found: list[list[date]] = []
    for day in sorted(days):
        if not found or day - found[-1][-1] > timedelta(1):
            found.append([])
        found[-1].append(day)
    return found


def _narrow(db: Connection, first: Day, last: Day, undated: bool | None = None) -> None:
    """None is no limit."""
    db.execute("set variable since = day_start($1::date)", [first])
    db.execute("set variable until = day_start($1::date + 1) - interval 1 microsecond", [last])
    db.execute("set variable undated = ?::boolean", [undated])


def narrowed_to(db: Connection, days: set[Day]) -> Iterator[list[Day]]:
    """Yields each stretch of consecutive days, while the views show only that stretch."""
    for stretch in _stretches(filter(None, days)):
        _narrow(db, stretch[0], stretch[-1])
        yield list(stretch)
    if None in days:
        _narrow(db, None, None, undated=True)
        yield [None]
    _narrow(db, None, None)


def cuts(db: Connection) -> list[date]:
    """Days that part a large archive into stretches which fit in memory."""
    return [day for (day,) in db.execute(sql_files.query("stretch_starts"), {"rows": STRETCH_ROWS}).fetchall()]


def all_of_them(db: Connection, cut_at: list[date]) -> Iterator[None]:
    """Yields while the views show one stretch after another, which together have every row once."""
    for first, after in pairwise([None, *cut_at, None]):
        _narrow(db, first, after and after - timedelta(1))
        yield
    if cut_at:
        _narrow(db, None, None, undated=True)
        yield
    _narrow(db, None, None)
