"""The SQL files, and creating what they define."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from ..config import Column
from ..errors import UsageError
from ..parsers import ad_fields
from .connection import Connection, identifier, literal

ROOT = Path(str(files("condorlake.sql")))

_PROMOTED_INTO = ("internal.job_records", "internal.run_records", "internal.queue_records")
_SQL_TYPES = {"text": "varchar", "integer": "bigint", "real": "double", "boolean": "boolean", "time": "timestamptz"}


@dataclass(frozen=True)
class Definition:
    name: str  # with its schema, unless that is main
    text: str

    @property
    def description(self) -> str:
        """The comment that opens the file."""
        opening = re.match(r"(?:--.*\n)*", self.text)
        return " ".join(opening[0].replace("--", "").split()) if opening else ""

    def mentions(self, names: Iterable[str]) -> list[str]:
        code = re.sub(r"--.*", "", self.text)
        found = re.findall(r"\b(?:from|join)\s+([\w.]+)", code) + re.findall(r"\b(\w+)\(", code)
        return [name for name in dict.fromkeys(found) if name in names and name != self.name]


@cache
def definitions(folder: str) -> dict[str, Definition]:
    """The files of a folder of sql/, in order of name."""
    paths = sorted((ROOT / folder).rglob("*.sql"))
    names = (".".join(path.relative_to(ROOT / folder).with_suffix("").parts) for path in paths)
    return {name: Definition(name, path.read_text("utf-8")) for name, path in zip(names, paths, strict=True)}


@cache
def dictionary() -> dict[str, dict[str, str]]:
    """columns.toml: the descriptions under `columns`, and under a relation's name where its meaning differs."""
    return tomllib.loads((ROOT / "columns.toml").read_text("utf-8"))


def in_order(available: dict[str, Definition], wanted: Iterable[str]) -> list[Definition]:
    """`wanted` and what they use, each after what it uses."""
    ordered: dict[str, Definition] = {}

    def visit(name: str) -> None:
        if name not in ordered:
            for used in available[name].mentions(available):
                visit(used)
            ordered[name] = available[name]

    for name in wanted:
        visit(name)
    return list(ordered.values())


def check_promoted(promoted: dict[str, Column]) -> None:
    """A column of the operator's must not be taken for one of ours, at any step."""
    ours = {*dictionary()["columns"], *ad_fields.FIELDS, *ad_fields.DERIVED} if promoted else set()
    if taken := sorted(ours & promoted.keys()):
        raise UsageError(f'settings: column "{taken[0]}" is built in; give [columns] another name')


def create_tables(db: Connection, promoted: dict[str, Column]) -> None:
    check_promoted(promoted)
    macros = definitions("macros")
    statements = [item.text for item in (*in_order(macros, macros), *definitions("tables").values())]
    db.execute(";\n".join(["create schema internal", *statements]))
    for name, column in promoted.items():
        for table in _PROMOTED_INTO:
            db.execute(f"alter table {table} add column {identifier(name)} {_SQL_TYPES[column.type]}")
    create_views(db, ["internal.advertised_jobs"])  # the load reads it


def create_views(db: Connection, wanted: Iterable[str] | None = None) -> None:
    """Binding a view takes milliseconds, so a report on a few files asks only for those it needs."""
    views = definitions("views")
    existing = {name for (name,) in db.execute(definitions("queries")["view_names"].text).fetchall()}
    for view in in_order(views, views if wanted is None else wanted):
        if view.name not in existing:
            db.execute(f"create view {view.name} as {view.text}")


def point_at_lake(db: Connection, table: str, paths: list[Path]) -> None:
    """The view lists committed files only, so it never reads what a running harvest is writing."""
    listing = ", ".join(literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path))) for path in paths)
    source = f"read_parquet([{listing}])" if paths else "(select 0::bigint, 0::bigint, '' limit 0)"
    name = f"internal.lake_{table}"
    db.execute(
        f"create or replace view {name} as select stream, position, text from {source} r(stream, position, text)"
    )
    db.execute(f"comment on view {name} is {literal(f'One row per record among the {table} in the lake.')}")
    for column in ("stream", "position", "text"):
        db.execute(f"comment on column {name}.{column} is {literal(dictionary()['columns'][column])}")


def describe(db: Connection, promoted: dict[str, Column], *kinds: str) -> None:
    """Put the descriptions of each table, view or macro, and of its columns, where DuckDB shows them."""
    described = {name: (kind, item) for kind in kinds for name, item in definitions(f"{kind}s").items()}
    words = dictionary()
    general = words["columns"] | {
        name: column.description or f"The job's {column.attribute} attribute." for name, column in promoted.items()
    }
    statements = [
        f"comment on {kind} {name} is {literal(item.description)}" for name, (kind, item) in described.items()
    ]
    for relation, column in db.execute(definitions("queries")["column_names"].text).fetchall():
        if relation in described and (text := words.get(relation, {}).get(column) or general.get(column)):
            statements.append(f"comment on column {relation}.{identifier(column)} is {literal(text)}")
    db.execute(";\n".join(["begin", *statements, "commit"]))
