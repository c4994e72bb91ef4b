"""The queries behind the page's figures. Each gives one row for each job, attempt or transfer that its figure counts.

A file of sql/reports/page_jobs/ lists the jobs of a whole column of figures. It is narrowed to one row of the panel by
the columns that the two have in common.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent

from ...warehouse.connection import literal
from .. import sections
from ..sections import Row

_LONGEST_LITERAL = 300


@dataclass(frozen=True)
class Listing:
    row: Row
    what: str  # such as "failed attempts"
    count: int
    query: str


def _condition(column: str, value: object) -> str:
    if value is None:
        return f"{column} is null"
    if isinstance(value, int | float):
        return f"{column} = {value}"
    text = str(value)
    # Control characters would not survive being copied from a page, and a long text would swell it.
    if len(text) > _LONGEST_LITERAL or not text.isprintable():
        return f"md5({column}) = '{hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()}'"
    return f"{column} = {literal(text)}"


def of_rows(rows: Sequence[Row], figures: Mapping[str, str], keys: Sequence[str]) -> Iterator[Listing]:
    """`figures` gives, for a column of the rows, the file that lists what it counts. `keys` tell the rows apart."""
    files = sections.files("page_jobs")
    for row in rows:
        conditions = " and ".join(_condition(key, row[key]) for key in keys)
        for column, name in figures.items():
            if count := round(row[column] or 0):
                file = files[name]
                query = f"select * from (\n{indent(file.code, '    ')})\nwhere {conditions}\n" if keys else file.code
                yield Listing(row, file.description.rstrip(".").lower(), count, f"{query}order by all")
