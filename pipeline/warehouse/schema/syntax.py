"""Ask DuckDB's own parser what a SELECT reads."""

import json
from dataclasses import dataclass, field
from typing import Any

from ..connection import Connection


@dataclass
class Mentions:
    names: set[str] = field(default_factory=set)  # of tables, views and functions, without their schema
    parameters: set[str] = field(default_factory=set)


def _visit(node: Any, steps: frozenset[str], found: Mentions) -> None:
    """`steps` are the names that a WITH has defined at this place. They hide tables of the same name."""
    if isinstance(node, list):
        for child in node:
            _visit(child, steps, found)
    if not isinstance(node, dict):
        return
    if node.get("type") == "RECURSIVE_CTE_NODE":
        steps |= {node["cte_name"]}
    for step in node.get("cte_map", {}).get("map", ()):
        _visit(step["value"], steps, found)
        steps |= {step["key"]}
    if node.get("type") == "BASE_TABLE" and ("schema_name" in node or node["table_name"] not in steps):
        found.names.add(node["table_name"])
    elif node.get("type") == "TABLE_FUNCTION":
        # A table macro is given a table by its name, as a string.
        given = (argument["expression"].get("literal", {}) for argument in node["function"].get("arguments", ()))
        named = {own["text"] for own in given if own.get("kind") == "STRING"} - steps
        found.names |= {name.rpartition(".")[2] for name in named}
    elif node.get("class") == "FUNCTION":
        found.names.add(node["function_name"])
    elif node.get("class") == "PARAMETER":
        found.parameters.add(node["identifier"])
    _visit([child for key, child in node.items() if key != "cte_map"], steps, found)


def mentions(db: Connection, select: str) -> Mentions:
    """Raises ValueError if the text is not a SELECT."""
    query = "select json_serialize_sql(?, skip_null := true, skip_empty := true)"
    tree = json.loads(db.execute(query, [select]).fetchall()[0][0])
    if tree["error"]:
        raise ValueError(tree["error_message"])
    _visit(tree["statements"], frozenset(), found := Mentions())
    return found
