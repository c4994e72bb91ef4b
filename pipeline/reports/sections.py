"""A report is a folder of sql/reports/, and each file in it a section. The file's opening comment is its title.

A section is laid out as a table of its columns, unless its header says `-- layout: own`: then the report's function in
layouts.py, or the page's template, places it.

A limit keeps a section's first rows. If others matter more, the section has a column `row_rank`, which is never shown:
the lowest ranks are kept, in the section's own order. With `-- rows: per COLUMN`, the terminal has a table for each
value of that column, and the ranks count from 1 in each. Rows that make one line of it share a rank, and a total has 0.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from ..warehouse.connection import Connection
from ..warehouse.schema import sql_files
from ..warehouse.schema.sql_files import SqlFile

Row = dict[str, Any]
Parameters = Mapping[str, object]  # the value of each $name in a section
_RANK = "row_rank"


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    sql: str
    columns: list[str]
    rows: list[Row]
    has_own_layout: bool
    table_column: str | None = None
    most: int | None = None  # the limit that it was fetched with
    cut_tables: frozenset[Any] = frozenset()  # the values of table_column that lost rows; None without that column
    left_out: int = 0  # the number of rows that `fetch_bounded` has not fetched

    @property
    def is_cut(self) -> bool:
        return bool(self.cut_tables)

    def table_of(self, row: Row) -> Any:
        return row[self.table_column] if self.table_column else None

    def tables(self) -> "dict[Any, Section]":
        """A section for each value of table_column."""
        found: dict[Any, Section] = {}
        for row in self.rows:
            if (table := self.table_of(row)) not in found:
                found[table] = replace(self, rows=[], cut_tables=self.cut_tables & {table})
            found[table].rows.append(row)
        return found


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
    per, has_own_layout = re.fullmatch(r"per (\w+)", file.header.get("rows", "")), file.header.get("layout") == "own"
    return Section(name_of(file), file.description.rstrip("."), file.code, [], [], has_own_layout, per and per[1])


def _cut(section: Section, ranks: Sequence[int], most: int, is_per_table: bool) -> Section:
    if is_per_table and section.table_column:
        kept = {at for at, rank in enumerate(ranks) if rank <= most}
    else:
        kept = set(sorted(range(len(ranks)), key=ranks.__getitem__)[:most])
    rows = [row for at, row in enumerate(section.rows) if at in kept]
    cut_tables = frozenset(section.table_of(row) for at, row in enumerate(section.rows) if at not in kept)
    return replace(section, rows=rows, most=most, cut_tables=cut_tables)


def fetch_one(
    db: Connection,
    file: SqlFile,
    most: int | None = None,
    parameters: Parameters | None = None,
    is_per_table: bool = False,
) -> Section:
    """At most `most` rows: of the whole section, or with `is_per_table` of each table that the terminal makes of it."""
    is_ranked = _RANK in file.code
    values = {name: (parameters or {})[name] for name in file.parameters}
    result = db.execute(file.code if most is None or is_ranked else f"{file.code}limit {most + 1}", values)
    columns = [column[0] for column in result.description]
    rows = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
    ranks = [row.pop(_RANK, place) for place, row in enumerate(rows, 1)]
    section = replace(empty(file), columns=[name for name in columns if name != _RANK], rows=rows)
    return section if most is None else _cut(section, ranks, most, is_per_table)


def fetch_bounded(db: Connection, file: SqlFile) -> Section:
    """As many rows as the file's line `at most` allows, or all. A large pool has too many for Python to hold."""
    if "at most" not in file.header:
        return fetch_one(db, file)
    [(total,)] = db.execute(f"create or replace temp table section_rows as {file.code}").fetchall()
    rank = f"{_RANK}, " * (_RANK in file.code)
    kept = f"select rowid from section_rows order by {rank}rowid limit {int(file.header['at most'])}"
    query = f"from section_rows where rowid in ({kept}) order by rowid\n"
    section = fetch_one(db, msgspec.structs.replace(file, code=query))
    return replace(section, sql=file.code, left_out=total - len(section.rows))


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
