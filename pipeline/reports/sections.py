"""A report is a folder of sql/reports/, and each file in it a section. The file's opening comment is its title.

A section is laid out as a table of its columns, unless its header says `-- layout: own`: then the report's function in
layouts.py, or the page's template, places it. With `-- rows: all` it is never cut, and its SQL must bound it.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..warehouse.connection import Connection
from ..warehouse.schema import sql_files
from ..warehouse.schema.sql_files import SqlFile

Row = dict[str, Any]
Parameters = Mapping[str, object]  # the value of each $name in a section


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    sql: str
    columns: list[str]
    rows: list[Row]
    is_cut: bool
    has_own_layout: bool


def name_of(file: SqlFile) -> str:
    """The number at the start of a file's name only sets the order."""
    return re.sub(r"^\d+_", "", file.name)


def files(report: str) -> dict[str, SqlFile]:
    return {name_of(file): file for file in sorted(sql_files.of_report(report), key=lambda file: file.name)}


def names(report: str) -> list[str]:
    return list(files(report))


def may_have_rows(db: Connection, file: SqlFile) -> bool:
    return all(db.execute(f"select 1 from internal.{table} limit 1").fetchall() for table in file.listed("needs"))


def empty(file: SqlFile) -> Section:
    """For a section that is known to have no rows, without planning its query."""
    return Section(
        name_of(file), file.description.rstrip("."), file.code, [], [], False, file.header.get("layout") == "own"
    )


def fetch_one(db: Connection, file: SqlFile, most: int | None = None, parameters: Parameters | None = None) -> Section:
    limit = None if file.header.get("rows") == "all" else most
    values = {name: (parameters or {})[name] for name in file.parameters}
    result = db.execute(file.code if limit is None else f"{file.code}limit {limit + 1}", values)
    columns = [column[0] for column in result.description]
    rows = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
    is_cut, has_own_layout = limit is not None and len(rows) > limit, file.header.get("layout") == "own"
    return Section(
        name_of(file), file.description.rstrip("."), file.code, columns, rows[:limit], is_cut, has_own_layout
    )


def fetch(
    db: Connection,
    report: str,
    most: int | None = None,
    wanted: Sequence[str] = (),
    parameters: Parameters | None = None,
) -> dict[str, Section]:
    of_report = files(report)
    return {name: fetch_one(db, of_report[name], most, parameters) for name in wanted or of_report}


def pivot(rows: list[Row], section: str) -> tuple[list[str | None], dict[str | None, dict[str | None, float]]]:
    """Rows of overview_tables as job types, and a line for each site. None, the total, is last in both."""
    lines: dict[str | None, dict[str | None, float]] = {}
    for row in rows:
        if row["section"] == section:
            lines.setdefault(row["site"], {})[row["job_type"]] = row["jobs"]
    return list(lines.get(None, {})), lines
