"""Run the models of sql/models/: each is one SELECT, and its header says how the result is written.

    -- write: append
    -- write: replace all
    -- write: replace by (a, b)             first delete the stored rows that have a new row's a and b,
    -- write: replace by (a, b) in other    or those of a row of the model `other`
    -- write: merge by (a, b) prefer (c)    of all rows with the same a and b, keep the first in the order c
    -- write: scratch                       a temporary table, for later models in the same wave
    -- write: view                          likewise, but not stored
    -- forget: by (a) in other              also delete these rows, before writing
    -- first columns: a, b                  their order, where users rely on it; the other columns follow
    -- read back: a bigint, b varchar       the columns that models read as earlier.<this table>
    -- watch: a, b                          keep these columns of the rows that a load changes, as changed_<this table>

A model reads tonight's rows as staged_<name>, a table as this wave leaves it by the table's name, and a table as this
wave found it as earlier.<name>. That also decides the order. The first key of a rule is never NULL.

A model is skipped when it has nothing new to read: when all of its staged and scratch inputs are empty, or, if it has
none, when no table that it reads has changed.
"""

import graphlib
import logging
import re
import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from . import sql_files
from .connection import Connection
from .increments.watch import Watch
from .sql_files import SqlFile

if TYPE_CHECKING:
    from ..parsers.facts import Staged

log = logging.getLogger(__name__)

_RULE = re.compile(
    r"(?P<verb>append|replace all|replace|merge|scratch|view|) ?"
    r"(?:by \((?P<keys>[\w, ]+)\)(?: in (?P<source>[\w.]+)| prefer \((?P<order>.+)\))?)?"
)
_EARLIER = re.compile(r"\bearlier\.(\w+)")
# DuckDB reads every wanted column of a table before a join on two keys. So the rows of tonight's job ids are first
# found by their rowid; in a view, which has none, by their cluster.
_TABLE_BY_JOB_ID = re.compile(r"from (internal\.(\w+))\s+(semi join \w+ using \(cluster_id, proc_id\))")
_BY_ROWID = r"from (from \1 where rowid in (select \2.rowid from \1 \3)) as \2"
_VIEW_BY_JOB_ID = re.compile(r"from (\w+)\s+semi join (\w+) using \(cluster_id, proc_id\)")
_BY_CLUSTER = r"\g<0> semi join (select cluster_id from \2) using (cluster_id)"


@dataclass(frozen=True)
class Rule:
    verb: str
    keys: list[str]
    source: str | None
    order: str | None

    @classmethod
    def parse(cls, file: SqlFile, key: str) -> "Rule":
        found = _RULE.fullmatch(file.header.get(key, "?"))
        if not found or (found["verb"] in ("replace", "merge")) > bool(found["keys"]):
            raise ValueError(f"{file.name}.sql: its header has no valid `{key}:` line")
        return cls(found["verb"], re.findall(r"\w+", found["keys"] or ""), found["source"], found["order"])


@dataclass(frozen=True)
class Model:
    file: SqlFile
    write: Rule
    forget: Rule | None
    reads: list[str]  # models and staged tables
    reads_earlier: list[str]

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def is_stored(self) -> bool:
        return self.write.verb not in ("scratch", "view")


@cache
def models() -> dict[str, Model]:
    """Every model, in the order in which they run."""
    files, found = sql_files.folder("models"), {}
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for name, file in files.items():
        write, forget = Rule.parse(file, "write"), Rule.parse(file, "forget") if "forget" in file.header else None
        reads = [used for used in (*file.mentions, write.source) if used and (used in files or "staged_" in used)]
        earlier = [f"internal.{used}" for used in _EARLIER.findall(file.code)]
        found[name] = Model(file, write, forget, reads, earlier)
        order.add(name, *reads, *([forget.source] if forget and forget.source else []))
        for used in earlier:
            order.add(used, *[name] * (used != name))
    return {name: found[name] for name in order.static_order() if name in found}


def _is_tonights(name: str) -> bool:
    """Whether a table holds only what the current wave has brought."""
    model = models().get(name)
    if model and model.write.verb == "view":
        return any(map(_is_tonights, model.reads))
    return not model or not model.is_stored


class Runner:
    """`nothing` has every staged table, with no rows."""

    def __init__(self, db: Connection, nothing: "Staged") -> None:
        self._db, self._nothing = db, nothing
        self.watch: Watch | None = None
        self._existing = {name for (name,) in db.execute(sql_files.query("table_names")).fetchall()}
        self._stage(nothing)

    def _stage(self, tables: "Staged") -> None:
        for name, table in tables.items():
            self._db.register(f"staged_{name}", table)

    def _count(self, statement: str) -> int:
        return int(self._db.execute(statement).fetchall()[0][0])

    def _select(self, model: Model) -> str:
        """The model's SELECT, once everything that it reads exists."""

        def earlier(found: re.Match[str]) -> str:
            if (name := f"internal.{found[1]}") in self._existing:
                return name
            columns = (column.split() for column in models()[name].file.header["read back"].split(","))
            return (
                f"(select {', '.join(f'null::{kind} as {column}' for column, kind in columns)} limit 0) as {found[1]}"
            )

        for name in model.reads:
            self.create(name)
        select = _EARLIER.sub(earlier, model.file.code)
        return _VIEW_BY_JOB_ID.sub(_BY_CLUSTER, _TABLE_BY_JOB_ID.sub(_BY_ROWID, select))

    def create(self, name: str) -> None:
        """Make a model's table, empty, unless it exists. Its columns are those of the SELECT."""
        if name in self._existing or not (model := models().get(name)):
            return
        select = self._select(model)
        if model.write.verb == "view":
            self._db.execute(f"create temp view {name} as {select}")
        else:
            result = self._db.sql(select)
            first = dict.fromkeys(re.findall(r"\w+", model.file.header.get("first columns", "")))
            columns = first | dict(zip(result.columns, result.types, strict=True))
            listed = ", ".join(f'"{column}" {kind}' for column, kind in columns.items())
            self._db.execute(f"create {'' if model.is_stored else 'temp'} table {name} ({listed})")
        self._existing.add(name)

    def create_tables(self) -> None:
        for model in models().values():
            if model.is_stored:
                self.create(model.name)

    def _delete_where(self, table: str, condition: str) -> int:
        if self.watch:
            self.watch.note(table, f"{table} where rowid in (select t.rowid from {table} t where {condition})", -1)
        return self._count(f"delete from {table} t where {condition}")

    def _delete(self, table: str, keys: list[str], source: str) -> int:
        self.create(source)
        same = [f"t.{key} {'is not distinct from' if at else '='} s.{key}" for at, key in enumerate(keys)]
        return self._delete_where(table, f"exists (select 1 from {source} s where {' and '.join(same)})")

    def _write(self, model: Model) -> int:
        """Gives the number of rows written or deleted."""
        name, rule = model.name, model.write
        if rule.verb == "scratch":
            count = self._count(f"create or replace temp table {name} as {self._select(model)}")
            self._existing.add(name)
            return count
        self.create(name)
        if rule.verb == "view":
            return 1
        rows = f"(\n{self._select(model)})"
        is_watched = self.watch and "watch" in model.file.header
        if is_watched or name in model.reads_earlier or (rule.keys and not rule.source):
            self._db.execute(f"create or replace temp table new_rows as {rows}")
            rows = "new_rows"
        count = self._delete_where(name, "true") if rule.verb == "replace all" else 0
        count += self._delete(name, rule.keys, rule.source or rows) if rule.verb == "replace" else 0
        count += self._count(f"insert into {name} by name from {rows}")
        if self.watch:
            self.watch.note(name, rows, 1)
        if rule.verb == "merge":
            self._delete_where(
                name,
                f"rowid in (select rowid from {name} where {rule.keys[0]} in (select {rule.keys[0]} from new_rows)"
                f" qualify row_number() over (partition by {', '.join(rule.keys)} order by {rule.order}) > 1)",
            )
        return count

    def run(self, staged: "Staged") -> None:
        """One wave."""
        self._stage(staged)
        changed = {f"staged_{name}" for name, table in staged.items() if table.num_rows}
        for name, model in models().items():
            began, forget = time.perf_counter(), model.forget
            if forget and forget.source in changed and name in self._existing:
                self._delete(name, forget.keys, forget.source or "")
            if changed.intersection([used for used in model.reads if _is_tonights(used)] or model.reads):
                changed |= {name} if self._write(model) else set()
                log.debug("%s: %.3f s", name, time.perf_counter() - began)
        scratch = (name for name in changed if name in models() and models()[name].write.verb == "scratch")
        self._db.execute("".join(f"truncate {name};" for name in scratch) + "drop table if exists new_rows")
        self._stage({name: self._nothing[name] for name in staged})
