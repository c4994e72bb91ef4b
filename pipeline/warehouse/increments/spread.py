"""From the stored rows that a load has changed, find the days on which each dated relation may have changed.

It all follows from the files' headers, and from what the relation reads:

- The relation's `days from` line names the stored times that its rows are dated by.
- A table's line `about KEY: COLUMNS` says that a changed row touches that key, such as a job.
- A row is touched if it is about a touched key, or has a line `follows KEY: COLUMNS` for one. A row that follows a
  key also touches the keys that it is about, so a change can pass from a job to its DAG.

The changed days are those of the changed and the touched rows. If a changed table has no way to those, all days are.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable
from itertools import product

from ..connection import Connection
from ..schema import models, sql_files
from ..schema.sql_files import Link, SqlFile
from . import days
from .days import StoredTime


def tables_of(relation: SqlFile) -> list[SqlFile]:
    """The stored tables that it reads, also through views and macros. What only a user's filter reads is left out."""
    reached = sql_files.reached_from([relation.name], lambda own: own.kind != "tables" and "filter" not in own.header)
    return [file for file in reached if file.name in models.in_order() or file.header.get("write") == "constant"]


def _links(table: SqlFile, verb: str) -> list[Link]:
    return [link for link in table.links if link.verb == verb]


def _steps(tables: list[SqlFile]) -> list[tuple[SqlFile, Link, Link]]:
    """Each way in which a touched key touches another: through which table, from which link, to which."""
    pairs = ((table, *pair) for table in tables for pair in product(_links(table, "follows"), _links(table, "about")))
    return [(table, start, end) for table, start, end in pairs if (start.key, start.columns) != (end.key, end.columns)]


def _useful_keys(relation: SqlFile) -> set[str]:
    """The keys that lead to the tables that date the relation."""
    dating = [sql_files.by_name()[time.table] for time in days.stored_times(relation)]
    found, steps = {link.key for table in dating for link in table.links}, _steps(tables_of(relation))
    while more := {start.key for _, start, end in steps if end.key in found} - found:
        found |= more
    return found


def unlinked_tables(relation: SqlFile) -> set[str]:
    """The tables whose change can be traced to no particular day of the relation."""
    useful, dating = _useful_keys(relation), {time.table for time in days.stored_times(relation)}
    linked = {table.name for table in tables_of(relation) if any(own.key in useful for own in _links(table, "about"))}
    return {table.name for table in tables_of(relation)} - linked - dating


class _Keys:
    """The touched values of each key, in temporary tables."""

    def __init__(self, db: Connection) -> None:
        self._db, self.columns = db, dict[str, list[str]]()

    def _table(self, key: str) -> str:
        return f"temp.main.touched_{key.replace(' ', '_')}_keys"

    def add(self, link: Link, rows: str) -> bool:
        """Gives whether any value is new."""
        table, values = self._table(link.key), f"select distinct {link.columns} from {rows}"
        if link.key in self.columns:
            return bool(self._db.execute(f"insert into {table} {values} except from {table}").fetchall()[0][0])
        self.columns[link.key] = [f"part{at}" for at in range(len(self._db.sql(values).columns))]
        named = f"from ({values}) as keys ({', '.join(self.columns[link.key])})"
        return bool(self._db.execute(f"create or replace temp table {table} as {named}").fetchall()[0][0])

    def rows_touched(self, table: SqlFile, link: Link) -> str:
        keys, first = self._table(link.key), link.columns.split(",")[0]
        if len(self.columns[link.key]) == 1:
            return f"internal.{table.name} where {link.columns} in (from {keys})"
        # DuckDB skips stored rows by a join on one column, but not by a join on two.
        is_near = f"{first} in (select part0 from {keys})"
        return f"internal.{table.name} where {is_near} and ({link.columns}) in (from {keys})"


def _touched_keys(db: Connection, relation: SqlFile, changed: Collection[str]) -> _Keys:
    keys, useful, tables, grown = _Keys(db), _useful_keys(relation), tables_of(relation), set()
    for table in (table for table in tables if table.name in changed):
        for link in _links(table, "about"):
            if link.key in useful and keys.add(link, f"changed_{table.name}"):
                grown.add(link.key)
    while grown:
        key = grown.pop()
        for table, start, end in _steps(tables):
            if start.key == key and end.key in useful and keys.add(end, keys.rows_touched(table, start)):
                grown.add(end.key)
    return keys


def _days_of(time: StoredTime, rows: str) -> str:
    if time.first == time.last:
        return f"select {time.first}::date as day from {rows}"
    spans = f"select distinct {time.first}::date as first_day, {time.last}::date as last_day from {rows}"
    return f"select first_day + unnest(range(last_day - first_day + 1))::integer as day from ({spans})"


def _links_used(relation: SqlFile) -> Hashable:
    """Relations for which this is the same have the same touched keys."""
    useful = _useful_keys(relation)
    linked = (table for table in tables_of(relation) if any(own.key in useful for own in _links(table, "about")))
    return frozenset(useful), frozenset(table.name for table in linked)


def _changed_days(db: Connection, time: StoredTime, keys: _Keys, changed: Collection[str]) -> set[days.Day]:
    table = sql_files.by_name()[time.table]
    touched = [keys.rows_touched(table, link) for link in table.links if link.key in keys.columns]
    own = [f"changed_{table.name}"] if table.name in changed else []
    selects = " union all ".join(_days_of(time, rows) for rows in dict.fromkeys(own + touched))
    return {day for (day,) in db.execute(f"select distinct day from ({selects})").fetchall()} if selects else set()


def record(db: Connection, run: int, changed: Collection[str], trimmed: Collection[str]) -> None:
    """Add to internal.changed_days. `changed` is of Watch.finish; rows of the `trimmed` tables may have gone unnoted.

    `db` is in the warehouse's time zone.
    """
    insert, alike = "insert into internal.changed_days select ?, ?", defaultdict[Hashable, list[SqlFile]](list)
    for relation in sql_files.with_key("days from"):
        # A constant is set anew at each load, and nobody notes whether it has changed.
        unnoted = [own for own in tables_of(relation) if own.name in trimmed or own.name not in models.in_order()]
        if unnoted or unlinked_tables(relation).intersection(changed):
            db.execute(f"{insert}, null, true", [run, relation.name])
        else:
            alike[_links_used(relation)].append(relation)
    for relations in alike.values():
        keys = _touched_keys(db, relations[0], changed)
        times = {time for relation in relations for time in days.stored_times(relation)}
        of_time = {time: _changed_days(db, time, keys, changed) for time in times}
        for relation in relations:
            found = {day for time in days.stored_times(relation) for day in of_time[time]}
            db.execute(f"{insert}, unnest(?::date[]), false", [run, relation.name, list(found)])
