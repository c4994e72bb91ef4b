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
        self._db, self._selected, self._hashes = db, dict[str, str](), dict[str, str]()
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
        self._selected[table] = "".join(f"{identifier(name)}, " for name in columns if name in named)
        self._hashes[table] = f"hash({', '.join(map(identifier, columns))})"
        no_rows = f"select {self._selected[table]} 0::ubigint as whole_row, 0 as sign from internal.{table} limit 0"
        self._db.execute(f"create temp table noted_{table} as {no_rows}")

    def note(self, table: str, rows: str, sign: int, are_new: bool = False) -> None:
        """`rows` are being inserted into the table (1) or deleted from it (-1).

        Rows that `are_new` replace none. They get no hash, which would mean reading all of their columns.
        """
        if self.covers(table):
            if table not in self._selected:
                self._begin(table)
            noted = f"{self._selected[table]} {'null' if are_new else self._hashes[table]}, {sign}"
            self._db.execute(f"insert into noted_{table} select {noted} from {rows}")

    def finish(self) -> set[str]:
        """Gives the tables that have changed. changed_<table> then has their changed rows, as they were and are."""
        found = set()
        for table in self._selected:
            noted = f"select * exclude (sign) from noted_{table} where whole_row is"
            rows = f"{noted} null union all {noted} not null group by all having sum(sign) <> 0"
            if self._db.execute(f"create temp table changed_{table} as {rows}").fetchall()[0][0]:
                found.add(table)
            self._db.execute(f"drop table noted_{table}")
        return found
