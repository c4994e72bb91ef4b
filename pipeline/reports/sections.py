"""A report is a folder of sql/reports/, and each file in it a section."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..warehouse import catalog
from ..warehouse.connection import Connection

Row = dict[str, Any]

# Laid out as several tables, or with totals; their SQL bounds them.
_UNCUT = ("tables", "waste", "breakdown", "stages", "ratios", "jobmanagers", "matrix")


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    sql: str
    columns: list[str]
    rows: list[Row]
    is_cut: bool


def _files(report: str) -> dict[str, catalog.Definition]:
    return {re.sub(r"^\d+_", "", name): file for name, file in catalog.definitions(f"reports/{report}").items()}


def names(report: str) -> list[str]:
    return list(_files(report))


def prepare(db: Connection, report: str, wanted: Sequence[str] = ()) -> None:
    """Create the views that these sections read, or that all do, in a database that has only tables."""
    views = catalog.definitions("views")
    files = [_files(report)[name] for name in wanted or names(report)]
    catalog.create_views(db, [name for file in files for name in catalog.Definition("", file.text).mentions(views)])


def fetch_one(db: Connection, report: str, name: str, most: int | None = None) -> Section:
    file = _files(report)[name]
    query = file.text if most is None else f"{file.text.rstrip()}\nlimit {most + 1}"
    result = db.execute(query)
    columns = [column[0] for column in result.description]
    rows = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
    is_cut = most is not None and len(rows) > most
    return Section(name, file.description.rstrip("."), file.text, columns, rows[:most], is_cut)


def fetch(db: Connection, report: str, most: int | None = None, wanted: Sequence[str] = ()) -> dict[str, Section]:
    return {name: fetch_one(db, report, name, None if name in _UNCUT else most) for name in wanted or names(report)}


def pivot(rows: list[Row], section: str) -> tuple[list[str | None], dict[str | None, dict[str | None, float]]]:
    """Rows of overview_tables as job types, and a line for each site. None, the total, is last in both."""
    lines: dict[str | None, dict[str | None, float]] = {}
    for row in rows:
        if row["section"] == section:
            lines.setdefault(row["site"], {})[row["job_type"]] = row["jobs"]
    return list(lines.get(None, {})), lines
