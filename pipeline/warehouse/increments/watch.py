"""Find the rows that a load really changes.

A model writes many rows again just as they were, such as those of a job that is in the queue every night. So each row
that is deleted or inserted is noted with a hash, and only those that do not cancel out count.
"""

import re

from ..connection import Connection, identifier
from ..schema import sql_files
from . import days, spread


class Watch:
    """Watches the tables that a relation with a `days from` line reads."""

    def __init__(self, db: Connection) -> None:
        self._db, self._selected = db, dict[str, str]()
        relations = sql_files.with_key("days from")
        self._times = [time for relation in relations for time in days.stored_times(relation)]
        self._tables = {table.name for relation in relations for table in spread.tables_of(relation)}

    def covers(self, table: str) -> bool:
        return table in self._tables

    def _begin(self, table: str) -> None:
        """Only the columns that the headers name are noted."""
        columns = self._db.sql(f"from internal.{table}").columns
        named = {word for link in sql_files.by_name()[table].links for word in re.findall(r"\w+", link.columns)}
        named |= {column for time in self._times if time.table == table for column in (time.first, time.last)}
        whole_row = f"hash({', '.join(map(identifier, columns))}) as whole_row"
        self._selected[table] = ", ".join([*(identifier(name) for name in columns if name in named), whole_row])
        no_rows = f"select {self._selected[table]}, 0 as sign from internal.{table} limit 0"
        self._db.execute(f"create temp table noted_{table} as {no_rows}")

    def note(self, table: str, rows: str, sign: int) -> None:
        """`rows` are being inserted into the table (1) or deleted from it (-1)."""
        if self.covers(table):
            if table not in self._selected:
                self._begin(table)
            self._db.execute(f"insert into noted_{table} select {self._selected[table]}, {sign} from {rows}")

    def finish(self) -> set[str]:
        """Gives the tables that have changed. changed_<table> then has their changed rows, as they were and are."""
        found = set()
        for table in self._selected:
            rows = f"select * exclude (sign) from noted_{table} group by all having sum(sign) <> 0"
            if self._db.execute(f"create temp table changed_{table} as {rows}").fetchall()[0][0]:
                found.add(table)
        return found
