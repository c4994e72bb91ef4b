"""Create in a database what the files of sql/ define.

All of ours is in the schema `internal`, where it reads only its own kind. `main` has a thin view of each public name,
which an operator's own view may replace. `staging` has the staged tables and scratch models, always empty.
"""

import graphlib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from ...config import Column
from ...parsers.ads.fields import EXTRA
from ..connection import Connection, identifier, literal
from ..increments import kept
from . import descriptions, models, sql_files
from .models import Model
from .sql_files import SqlFile

if TYPE_CHECKING:
    from ...parsers.facts import Staged


def _stand_in(db: Connection, model: Model) -> None:
    """A table's columns are those of its SELECT. Where that reads the table itself, `read back` breaks the circle."""
    db.execute(f"create table internal.{model.name} ({model.file.header['read back']})")


def _table(db: Connection, model: Model) -> None:
    result = db.sql(model.file.code)
    columns = dict.fromkeys(model.file.listed("first columns")) | dict(zip(result.columns, result.types, strict=True))
    listed = ", ".join(f"{identifier(column)} {kind}" for column, kind in columns.items())
    db.execute(f"create or replace table {'internal' if model.is_stored else 'staging'}.{model.name} ({listed})")


def macro(db: Connection, file: SqlFile) -> None:
    """In `main` too, for the operator's queries."""
    db.execute(f"set search_path = 'main,internal'; {file.code}; set search_path = 'internal,staging'; {file.code}")


def constant(db: Connection, file: SqlFile) -> None:
    """A macro that gives what the file's SELECT gives now. DuckDB can skip stored rows only by a constant."""
    query = f"select value::varchar, typeof(value) from ({file.code}) as one (value)"
    [(value, kind)] = db.execute(query).fetchall()
    body = f"{file.name}() as {'null' if value is None else literal(value)}::{kind}"
    db.execute(f"create or replace macro internal.{body}; create or replace macro main.{body}")


def _view(db: Connection, name: str, select: str) -> None:
    # Binding is most of what creating a view costs. Each public one is bound when its thin view is created.
    db.execute(f"create view {name} with (defer_binding) as {select}")


def _define(db: Connection, file: SqlFile, existing: Collection[str]) -> None:
    model = models.in_order().get(file.name)
    if model and model.write.verb == "view":
        _view(db, f"staging.{file.name}", file.code)
    elif model:
        if file.name not in existing:
            _table(db, model)
    elif file.kind == "macros":
        macro(db, file)
    elif file.kind == "tables":
        constant(db, file) if "write" in file.header else db.execute(file.code)
    elif kept.is_kept(file):
        computed, table = f"internal.{kept.computed(file)}", kept.table(file)
        _view(db, computed, file.code)
        if table not in existing:
            db.execute(f"create table internal.{table} as from {computed} limit 0")
        _view(db, f"internal.{file.name}", kept.choice(file))
    else:
        _view(db, f"internal.{file.name}", file.code)


def _in_order() -> list[SqlFile]:
    files, order = sql_files.of_kind("macros", "staging", "tables", "views", "rules"), dict[str, list[str]]()
    for file in files:
        later = (file.name, *file.listed("runs before"))
        order[file.name] = [name for name in file.reads if name not in later]
        if kept.is_kept(file):
            order[file.name] += kept.MACROS
    for file in files:
        for name in file.listed("runs before"):
            order[name].append(file.name)
    return [sql_files.by_name()[name] for name in graphlib.TopologicalSorter(order).static_order() if name in order]


def public_columns(internal_columns: list[str]) -> dict[str, str]:
    """Each column of a thin view, with its name in `internal`. An operator's extra column displaces one of ours."""
    shown = (name for name in internal_columns if name.startswith(EXTRA) or EXTRA + name not in internal_columns)
    return {name.removeprefix(EXTRA): name for name in shown}


def _thin_view(db: Connection, name: str, has_extra_columns: bool) -> None:
    listed = "*"
    if has_extra_columns:
        columns = public_columns(db.sql(f"from internal.{name}").columns)
        listed = ", ".join(f"{identifier(inner)} as {identifier(public)}" for public, inner in columns.items())
    db.execute(f"create view main.{name} as select {listed} from internal.{name}")


def everything(
    db: Connection, empty_tables: "Staged", extra_columns: Mapping[str, Column], keeping: Collection[str] = ()
) -> None:
    """Whatever the database has goes first, except for the tables named in `keeping`."""
    db.execute("create schema if not exists internal; create schema if not exists staging")
    db.execute("set search_path = 'internal,staging'")
    existing = set()
    for kind, schema, name in db.execute(sql_files.query("definitions")).fetchall():
        if (kind, schema) == ("table", "internal") and name in keeping:
            existing.add(name)
        else:
            db.execute(f"drop {kind} {schema}.{identifier(name)}")
    for name, table in empty_tables.items():
        db.register("given", table)
        db.execute(f"create table staging.staged_{name} as from given")
    db.unregister("given")
    for model in models.in_order().values():
        if "read back" in model.file.header and model.name not in existing:
            _stand_in(db, model)
    for table in ("ads", "events"):
        lake_view(db, table, [])
    for file in _in_order():
        _define(db, file, existing)
    for name in sql_files.public_relations():
        _thin_view(db, name, bool(extra_columns))
    descriptions.write(db, extra_columns)


def lake_view(db: Connection, table: str, patterns: list[str]) -> None:
    """internal.lake_ads or internal.lake_events: one row per record in these files of the lake."""
    listing = ", ".join(map(literal, patterns))
    source = f"read_parquet([{listing}])" if patterns else "(select 0::bigint, 0::bigint, '' limit 0)"
    select = f"select stream, position, text from {source} r(stream, position, text)"
    db.execute(f"create or replace view internal.lake_{table} as {select}")
