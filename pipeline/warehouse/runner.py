"""Run the models over a wave: as many new records as fit in memory at once.

A model reads the wave's rows as staged_<name>. It is skipped when it has nothing new to read: when all of its staged
and scratch inputs are empty, or, if it has none of those, when no table that it reads has changed.
"""

import logging
import time
from collections.abc import Collection
from typing import TYPE_CHECKING

from .connection import Connection
from .increments.watch import Watch
from .schema import models
from .schema.models import Model

if TYPE_CHECKING:
    from ..parsers.facts import Staged

log = logging.getLogger(__name__)


class Runner:
    """In the schema `staging`, each staged table and scratch model is an empty table. A wave hides those by its own."""

    def __init__(self, db: Connection, is_new: bool = False) -> None:
        self._db = db
        self._empty = set(models.in_order()) if is_new else set()  # from these, nothing needs to be deleted
        self.watch: Watch | None = None  # notes the rows that change
        self.wanted: Collection[str] = models.in_order()  # any other model is left out

    def _count(self, statement: str) -> int:
        return int(self._db.execute(statement).fetchall()[0][0])

    def _delete_where(self, table: str, condition: str) -> int:
        stored = f"internal.{table}"
        if self.watch:
            self.watch.note(table, f"{stored} where rowid in (select t.rowid from {stored} t where {condition})", -1)
        return self._count(f"delete from {stored} t where {condition}")

    def _delete(self, table: str, keys: list[str], source: str) -> int:
        """The first key is never NULL."""
        if table in self._empty:
            return 0
        same = [f"t.{key} {'is not distinct from' if at else '='} s.{key}" for at, key in enumerate(keys)]
        return self._delete_where(table, f"exists (select 1 from {source} s where {' and '.join(same)})")

    def _write(self, model: Model) -> int:
        """Gives the number of rows written or deleted."""
        name, rule, rows = model.name, model.write, f"(\n{model.file.code})"
        if rule.verb == "view":
            return 1
        if rule.verb == "scratch":
            return self._count(f"create or replace temp table {name} as {model.file.code}")
        is_read_twice = rule.verb == "merge" or (rule.keys and not rule.source and name not in self._empty)
        if is_read_twice or name in model.file.reads:
            self._db.execute(f"create or replace temp table new_rows as {rows}")
            rows = "new_rows"
        count = self._delete_where(name, "true") if rule.verb == "replace all" else 0
        count += self._delete(name, rule.keys, rule.source or rows) if rule.verb == "replace" else 0
        inserted = self._count(f"insert into internal.{name} by name from {rows}")
        self._empty.discard(name)
        if self.watch and inserted:
            # DuckDB numbers new rows in order, at the table's end. To read them back costs less than a copy of them.
            first_new = self._count(f"select max(rowid) from internal.{name}") - inserted + 1
            are_new = not count and rule.verb != "merge"
            self.watch.note(name, f"internal.{name} where rowid >= {first_new}", 1, are_new)
        count += inserted
        if rule.verb == "merge":
            first, keys = rule.keys[0], ", ".join(rule.keys)
            self._delete_where(
                name,
                f"rowid in (select rowid from internal.{name} where {first} in (select {first} from new_rows)"
                f" qualify row_number() over (partition by {keys} order by {rule.order}) > 1)",
            )
        return count

    def run(self, staged: "Staged", also: Collection[str] = ()) -> None:
        """One wave. The models named in `also` run even if they have nothing new to read."""
        given = {f"staged_{name}": table for name, table in staged.items() if table.num_rows}
        for name, table in given.items():
            self._db.register(name, table)
        changed, temporary = set(given), ["new_rows"]
        for name, model in models.in_order().items():
            if name not in self.wanted:
                continue
            began, forget = time.perf_counter(), model.forget
            if forget and forget.source in changed:
                self._delete(name, forget.keys, forget.source or "")
            triggers = [used for used in model.inputs if models.holds_new_rows(used)] or model.inputs
            if name in also or changed.intersection(triggers):
                if self._write(model):
                    changed.add(name)
                if model.write.verb == "scratch":
                    temporary.append(name)
                log.debug("%s: %.3f s", name, time.perf_counter() - began)
        self._db.execute("".join(f"drop table if exists temp.main.{name};" for name in temporary))
        for name in given:
            self._db.unregister(name)
