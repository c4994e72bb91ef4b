"""Put the description of each public view and column where DuckDB shows it, and the export reads it.

A column is described by a `-- column NAME:` line in its relation's own file, else by its entry among the fields of an
ad, else in sql/columns.toml.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from ...config import Column
from ...parsers.ads.fields import EXTRA, FIELDS
from ..connection import Connection, identifier, literal
from . import sql_files


@cache
def _common() -> dict[str, Any]:
    return tomllib.loads((sql_files.ROOT / "columns.toml").read_text("utf-8"))


def shared() -> dict[str, str]:
    """The descriptions that hold wherever a column has the name."""
    return {field.name: field.description for field in FIELDS if field.description} | _common()["descriptions"]


def impersonal_columns() -> list[str]:
    return list(_common()["impersonal"])


def write(db: Connection, extra_columns: Mapping[str, Column]) -> None:
    extra = {name: own.description or f"The job's {own.attribute} attribute." for name, own in extra_columns.items()}
    statements, of_any_relation = [], shared()
    for file in sql_files.of_kind("macros"):
        kind = "macro table" if " as table" in file.code else "macro"
        statements.append(f"comment on {kind} main.{file.name} is {literal(file.description)}")
    for name, file in sql_files.public_relations().items():
        statements.append(f"comment on view main.{name} is {literal(file.description)}")
        inner = db.sql(f"from internal.{name}").columns if extra else []
        for column, _, _ in db.execute(sql_files.query("column_descriptions"), {"relation": name}).fetchall():
            ours = file.header.get(f"column {column}") or of_any_relation.get(column)
            if text := extra[column] if EXTRA + column in inner else ours:
                statements.append(f"comment on column main.{name}.{identifier(column)} is {literal(text)}")
    db.execute(";\n".join(["begin", *statements, "commit"]))
