"""The columns of an export: their types in Parquet, and pseudonyms in place of what users wrote."""

import re
from dataclasses import dataclass

from ..errors import UsageError
from ..warehouse.connection import identifier
from ..warehouse.schema import descriptions


@dataclass(frozen=True)
class Column:
    name: str
    source: str  # its name in the relation that is read
    kind: str  # DuckDB's type
    description: str


def typed(column: Column) -> str:
    """Parquet has no interval that readers agree on, and DuckDB's sum of integers would arrive as a decimal."""
    value = identifier(column.source)
    if column.kind == "INTERVAL":
        return f"epoch({value})"
    # Within a list, struct or map, an interval becomes text.
    kind = re.sub(r"\bINTERVAL\b", "VARCHAR", re.sub(r"\bU?HUGEINT\b", "BIGINT", column.kind))
    return value if kind == column.kind else f"{value}::{kind}"


def _hashed(value: str) -> str:
    return f"'p-' || sha256($key || {value})[:12]"


def pseudonymised(relation: str, column: Column, personal: str) -> str:
    """All text is personal, except in the columns that sql/columns.toml calls impersonal.

    `personal` is that line of the relation's header. It names columns that are personal there all the same, and may
    end in `unless CONDITION`.
    """
    listed, _, condition = personal.partition(" unless ")
    # An operator's extra column may have any name.
    is_named = column.name in re.findall(r"\w+", listed) or column.source != column.name
    has_text = any(word in column.kind for word in ("VARCHAR", "JSON", "BLOB", "VARIANT"))
    is_resources = column.name.endswith("resources") and column.kind.startswith("STRUCT")
    if not has_text or is_resources or (column.name in descriptions.impersonal_columns() and not is_named):
        return typed(column)
    value = identifier(column.source)
    if column.kind == "VARCHAR":
        return f"if({condition}, {value}, {_hashed(value)})" if is_named and condition else _hashed(value)
    if column.kind == "VARCHAR[]":
        return f"list_transform({value}, lambda item: {_hashed('item')})"
    raise UsageError(
        f"{relation}.{column.name} cannot be pseudonymised; export other tables, or set export.pseudonymise = false"
    )
