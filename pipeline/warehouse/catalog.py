"""Create the macros and views of sql/.

Where an operator's own view or extra column takes the name of one of our views or changes its columns, ours is
created in the schema `internal`, and everything of ours reads it there.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from ..parsers.ads.fields import EXTRA
from . import models, names, sql_files
from .connection import Connection, identifier, literal
from .increments import kept
from .sql_files import SqlFile


def definitions() -> dict[str, SqlFile]:
    return sql_files.folder("macros") | sql_files.folder("views")


def relations() -> dict[str, SqlFile]:
    """Every table and view in a warehouse."""
    tables = {name: model.file for name, model in models.models().items() if model.is_stored}
    return tables | sql_files.folder("tables") | sql_files.folder("views")


def macros_of_models() -> list[SqlFile]:
    wanted = (name for model in models.models().values() for name in model.file.mentions)
    return sql_files.in_order(sql_files.folder("macros"), wanted)


def _existing(db: Connection) -> set[str]:
    return {name for (name,) in db.execute(sql_files.query("view_names")).fetchall()}


def displaced(db: Connection) -> set[str]:
    """Those of our public views that are in `internal`."""
    inner = (name.removeprefix("internal.") for name in _existing(db) if name.startswith("internal."))
    return {name for name in inner if name in sql_files.folder("views")}


def own_view_names(db: Connection) -> set[str]:
    public = {name for name in _existing(db) if not name.startswith("internal.")}
    return (public - sql_files.folder("views").keys()) | (displaced(db) - set(names.WITH_EXTRA_COLUMNS))


def reading_ours(text: str, displaced_views: Collection[str]) -> str:
    """Our SQL, made to read our own views."""
    pattern = rf"\b(from|join)(\s+)({'|'.join(displaced_views)})\b"
    return re.sub(pattern, r"\1\2internal.\3", text) if displaced_views else text


def _with_extra_columns(db: Connection, view: str, extra_columns: Collection[str]) -> None:
    columns = []
    for name in db.sql(f"from internal.{view}").columns:
        if name not in extra_columns or name.startswith(EXTRA):
            columns.append(f"{identifier(name)} as {identifier(name.removeprefix(EXTRA))}")
    db.execute(f"create view {view} as select {', '.join(columns)} from internal.{view}")


def create(
    db: Connection,
    wanted: Iterable[str] | None = None,
    extra_columns: Collection[str] = (),
    own_views: Collection[str] = (),
    kept_in: str | None = None,
) -> None:
    """`kept_in` is the time zone by whose days a warehouse keeps sums; None for a database in memory.

    Binding the views takes seconds, so in memory each is bound only when it is queried.
    """
    options = "" if kept_in else "with (defer_binding)"
    available, existing, views = definitions(), _existing(db), sql_files.folder("views")
    with_extras = set(names.WITH_EXTRA_COLUMNS if extra_columns else ())
    displacing = with_extras | (views.keys() & set(own_views)) - names.RESERVED_VIEWS
    for file in sql_files.in_order(available, available if wanted is None else wanted):
        name = f"internal.{file.name}" if file.name in displacing else file.name
        if name not in existing:
            text = reading_ours(file.text, displacing)
            text = kept.reading_kept(db, kept_in, file, text) if kept_in else text
            macro = text.replace("create macro", "create macro if not exists")
            db.execute(f"create view {name} {options} as {text}" if file.name in views else macro)
            if file.name in with_extras:
                _with_extra_columns(db, file.name, extra_columns)


def drop_views(db: Connection, views: Iterable[str]) -> None:
    for name in views:
        db.execute(f"drop view {name if name.startswith('internal.') else identifier(name)}")


def drop_all(db: Connection) -> None:
    drop_views(db, _existing(db))
    for (name,) in db.execute(sql_files.query("macro_names")).fetchall():
        db.execute(f"drop macro {name}")


def point_at_lake(db: Connection, table: str, paths: list[Path]) -> None:
    """The view lists committed files only, so it never reads what a running harvest is writing."""
    listing = ", ".join(literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path))) for path in paths)
    source = f"read_parquet([{listing}])" if paths else "(select 0::bigint, 0::bigint, '' limit 0)"
    name = f"internal.lake_{table}"
    db.execute(
        f"create or replace view {name} as select stream, position, text from {source} r(stream, position, text)"
    )
    db.execute(f"comment on view {name} is {literal(f'One row per record among the {table} in the lake.')}")
