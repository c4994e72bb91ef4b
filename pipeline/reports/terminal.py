"""Print tables, bars and paragraphs. Text is never interpreted as Rich markup, since it may come from users' files."""

import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .formats import Figure, cell, counted, escape_controls, heading, in_unit

if TYPE_CHECKING:
    from .sections import Section

Item = TypeVar("Item")

BAR_CHARS = 24
# The characters that a column of a query's result may be wrapped to.
_NARROWEST, _WIDEST = 12, 80
_RULED = box.Box("    \n    \n -  \n    \n -  \n    \n    \n    \n", ascii=True)


def _words(header: str, rows: Sequence[Sequence[Any]], column: int) -> list[str]:
    return [header, *(word for row in rows for word in cell(row[column]).split())]


class Page:
    """A report on the terminal. When piped it has no colours, and is `piped_width` columns wide."""

    def __init__(self, file: TextIO | None = None, piped_width: int = 80, shows_all: bool = False) -> None:
        self._shows_all = shows_all
        self._file = file or sys.stdout
        is_terminal = self._file.isatty()
        self._console = Console(
            file=self._file,
            width=None if is_terminal else piped_width,
            force_terminal=is_terminal,
            markup=False,
            highlight=False,
            emoji=False,
        )
        self._is_blank = True

    @property
    def width(self) -> int:
        return self._console.width

    def spare_width(self, headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> int:
        """The characters left beside this table. Negative if it would have to wrap."""
        widths = [max(len(cell(value)) for value in column) for column in zip(headers, *rows, strict=True)]
        return self.width - sum(widths) - (len(widths) - 1)

    def first(self, items: Sequence[Item], most: int) -> tuple[Sequence[Item], int]:
        """For a list that a layout keeps short unless --limit is 0: the items to show, and how many more there are."""
        shown = items if self._shows_all else items[:most]
        return shown, len(items) - len(shown)

    def _print(self, item: Any) -> None:
        with self._console.capture() as captured:
            self._console.print(item)
        self._file.writelines(line.rstrip() + "\n" for line in captured.get().split("\n")[:-1])
        self._is_blank = False

    def heading(self, title: str) -> None:
        if not self._is_blank:
            self._file.write("\n")
        self.say(title, style="bold")

    def say(self, text: str, indent: int = 0, style: str = "") -> None:
        self._print(Padding(Text(escape_controls(text), style, overflow="fold"), (0, 0, 0, indent), expand=False))

    def command(self, text: str, indent: int = 0) -> None:
        """Print a shell command on one line, however long, so that it can be pasted."""
        self._file.write(" " * indent + escape_controls(text).replace("\n", "\\n") + "\n")
        self._is_blank = False

    def result(self, headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """Any query's rows: as a table with long text wrapped, or one under another if the columns cannot fit."""
        longest = [max(len(cell(value)) for value in column) for column in zip(headers, *rows, strict=True)]
        if not rows or sum(min(chars, _NARROWEST) + 1 for chars in longest) <= self.width:
            self.table(headers, rows, most_chars=_WIDEST)
            return
        for number, row in enumerate(rows, 1):
            self.heading(f"Row {number}")
            record = Table.grid(padding=(0, 2))
            record.add_column(overflow="fold")
            record.add_column(overflow="fold")
            for header, value in zip(headers, row, strict=True):
                record.add_row(Text(escape_controls(header)), Text(cell(value)))
            self._print(record)

    def table(
        self,
        headers: Sequence[str],
        rows: Iterable[Sequence[Any]],
        has_total: bool = False,
        most_chars: int | None = None,
    ) -> None:
        """Numbers are rounded for reading. Text wraps at `most_chars`, or sooner if the page is narrow."""
        rows = list(rows)
        table = Table(box=_RULED, show_edge=False, padding=0, header_style="")
        for at, header in enumerate(headers):
            is_number = all(isinstance(row[at], int | float | Decimal | Figure | None) for row in rows)
            is_short = all(len(cell(row[at])) <= 11 for row in rows) and len(headers) <= 9
            table.add_column(
                Text(escape_controls(header)),
                justify="right" if is_number else "left",
                overflow="fold",
                no_wrap=is_short and " " not in header,
                # A number that is folded would be misread, so names give way first.
                min_width=max((len(row[at]) for row in rows if isinstance(row[at], Figure)), default=None),
                # Output that is piped may be searched, so a word is not split for the sake of this limit.
                max_width=most_chars and max(most_chars, *(len(word) for word in _words(header, rows, at))),
            )
        for at, row in enumerate(rows):
            table.add_row(*(Text(cell(value)) for value in row), end_section=has_total and at == len(rows) - 2)
        self._print(table)

    def wide_table(
        self, headers: list[str], rows: list[list[Any]], keys: int, split: int, has_total: bool = False
    ) -> None:
        """If the page is too narrow, the columns from `split` on go in a second table, after the first `keys` again."""
        if self.spare_width(headers, rows) >= 0 or len(headers) <= split:
            self.table(headers, rows, has_total)
            return
        self.table(headers[:split], [row[:split] for row in rows], has_total)
        self.say("")
        self.table(headers[:keys] + headers[split:], [row[:keys] + row[split:] for row in rows], has_total)

    def section(self, section: "Section", **headers: str) -> None:
        """Print a section as a table, unless it has no rows. `headers`, if given, picks the columns and titles them."""
        if section.rows:
            headers = headers or {name: heading(name) for name in section.columns}
            self.heading(section.title)
            self.table(list(headers.values()), ([in_unit(row[name], name) for name in headers] for row in section.rows))
            self.cut(section)

    def cut(self, section: "Section", noun: str = "row") -> None:
        """Say so if --limit has cut the section short."""
        if section.is_cut and section.most:
            self.say(f"Showing only {counted(section.most, noun)}; --limit 0 shows all.", style="dim")


def bar(share: float | None, mark: str = "#", chars: int = BAR_CHARS) -> str:
    """A bar for a share between 0 and 1. A larger share is off the scale, and drawn in plus signs."""
    return "" if share is None else "+" * chars if share > 1 else mark * round(share * chars)
