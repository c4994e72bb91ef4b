"""Find the rows that a load really changes, and from them the days of which anything is different.

A model writes many rows again just as they were, such as those of a job that is in the queue every night. So each row
that is deleted or inserted is noted with a hash, and only those that do not cancel out count.
"""

from .. import sql_files
from ..connection import Connection, identifier


def _stem(table: str) -> str:
    return table.removeprefix("internal.")


class Watch:
    """Of the models whose header has a `watch:` line. Their tables exist."""

    def __init__(self, db: Connection) -> None:
        self._db, files = db, sql_files.folder("models")
        self._kept = {name: file.header["watch"] for name, file in files.items() if "watch" in file.header}
        self._hashes: dict[str, str] = {}
        for table, kept in self._kept.items():
            self._hashes[table] = f"hash({', '.join(map(identifier, db.table(table).columns))})"
            db.execute(
                f"create temp table noted_{_stem(table)} as"
                f" select {kept}, 0::ubigint as whole_row, 0 as sign from {table} limit 0;"
                f"create temp view changed_{_stem(table)} as"
                f" select {kept} from noted_{_stem(table)} group by {kept}, whole_row having sum(sign) <> 0"
            )

    def note(self, table: str, rows: str, sign: int) -> None:
        """`rows` are being inserted into the table (1) or deleted from it (-1)."""
        if kept := self._kept.get(table):
            self._db.execute(
                f"insert into noted_{_stem(table)} select {kept}, {self._hashes[table]}, {sign} from {rows}"
            )

    def record_days(self) -> None:
        """Call it after the last wave, in the warehouse's time zone."""
        self._db.execute(f"insert into internal.changed_days by name {sql_files.query('changed_days')}")
