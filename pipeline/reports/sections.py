"""A report is a folder of sql/reports/, and each file in it a section. The file's opening comment is its title.

A section is laid out as a table of its columns, unless its header says `-- layout: own`: then the report's function in
layouts.py, or the page's template, places it. With `-- rows: all` it is never cut, and its SQL must bound it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..warehouse import catalog, sql_files
from ..warehouse.connection import Connection

Row = dict[str, Any]


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    sql: str
    columns: list[str]
    rows: list[Row]
    is_cut: bool
    has_own_layout: bool


def _files(report: str) -> dict[str, sql_files.SqlFile]:
    return {re.sub(r"^\d+_", "", name): file for name, file in sql_files.folder(f"reports/{report}").items()}


def names(report: str) -> list[str]:
    return list(_files(report))


def reads(report: str, name: str) -> set[str]:
    """The tables and views that a section reads, also through other views, among other words."""
    own = _files(report)[name].mentions
    return {*own, *(used for view in sql_files.in_order(catalog.definitions(), own) for used in view.mentions)}


def prepare(db: Connection, report: str, wanted: Sequence[str] = ()) -> None:
    """Create the views that these sections read, or that all do, in a database that has only tables."""
    catalog.create(db, [used for name in wanted or names(report) for used in _files(report)[name].mentions])


def fetch(db: Connection, report: str, most: int | None = None, wanted: Sequence[str] = ()) -> dict[str, Section]:
    found, displaced = {}, catalog.displaced(db)
    for name in wanted or names(report):
        file = _files(report)[name]
        limit = None if file.header.get("rows") == "all" else most
        sql = catalog.reading_ours(f"-- {file.description}\n{file.code}", displaced)
        result = db.execute(sql if limit is None else f"{sql}limit {limit + 1}")
        columns = [column[0] for column in result.description]
        rows = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
        is_cut, has_own_layout = limit is not None and len(rows) > limit, file.header.get("layout") == "own"
        found[name] = Section(name, file.description.rstrip("."), sql, columns, rows[:limit], is_cut, has_own_layout)
    return found


def pivot(rows: list[Row], section: str) -> tuple[list[str | None], dict[str | None, dict[str | None, float]]]:
    """Rows of overview_tables as job types, and a line for each site. None, the total, is last in both."""
    lines: dict[str | None, dict[str | None, float]] = {}
    for row in rows:
        if row["section"] == section:
            lines.setdefault(row["site"], {})[row["job_type"]] = row["jobs"]
    return list(lines.get(None, {})), lines
