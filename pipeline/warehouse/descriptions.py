"""Put each table's and column's description where DuckDB shows it. The export and the dictionary read it there.

A column is described by a `-- column NAME:` line in its table's own file, else by its entry among the fields of an
ad, else in sql/columns.toml.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Literal

from ..config import Column
from ..parsers.ads.fields import FIELDS
from . import catalog, names, sql_files
from .connection import Connection, identifier, literal


@cache
def shared() -> dict[str, str]:
    """The descriptions that hold wherever a column has the name."""
    of_fields = {field.name: field.description for field in FIELDS if field.description}
    return of_fields | tomllib.loads((sql_files.ROOT / "columns.toml").read_text("utf-8"))


def write(db: Connection, extra_columns: Mapping[str, Column], kind: Literal["table", "view"]) -> None:
    """Macros go with the views. A table cannot be described while it is being loaded."""
    own_views, views = catalog.own_view_names(db), sql_files.folder("views")
    files = {name: file for name, file in catalog.relations().items() if (name in views) == (kind == "view")}
    files = {name: file for name, file in files.items() if name not in own_views}
    extra = {name: own.description or f"The job's {own.attribute} attribute." for name, own in extra_columns.items()}
    statements = [f"comment on {kind} {name} is {literal(file.description)}" for name, file in files.items()]
    for name, macro in sql_files.folder("macros").items() if kind == "view" else ():
        which = "macro table" if " as table" in macro.code else "macro"
        statements.append(f"comment on {which} {name} is {literal(macro.description)}")
    for relation, column in db.execute(sql_files.query("column_names")).fetchall():
        # Comments take time, and the schema `internal` is for readers of the code.
        if relation in files and not relation.startswith("internal."):
            text = extra.get(column) if relation in names.WITH_EXTRA_COLUMNS else None
            if text := text or files[relation].header.get(f"column {column}") or shared().get(column):
                statements.append(f"comment on column {relation}.{identifier(column)} is {literal(text)}")
    db.execute(";\n".join(["begin", *statements, "commit"]))
