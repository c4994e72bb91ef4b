"""Tables, bars and paragraphs. Text from files never passes as markup."""

import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TextIO

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .formats import cell, harmless

if TYPE_CHECKING:
    from .sections import Section

BAR_CHARS = 24
_RULED = box.Box("    \n    \n -  \n    \n -  \n    \n    \n    \n", ascii=True)


class Page:
    """Eighty columns unless a terminal says otherwise, and plain when piped."""

    def __init__(self, file: TextIO | None = None, piped_width: int = 80) -> None:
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
        self._print(Padding(Text(harmless(text), style, overflow="fold"), (0, 0, 0, indent), expand=False))

    def table(
        self, headers: Sequence[str], rows: Iterable[Sequence[Any]], has_total: bool = False, is_exact: bool = False
    ) -> None:
        """Numbers are rounded for reading, unless `is_exact`."""
        rows = list(rows)
        table = Table(box=_RULED, show_edge=False, padding=0, header_style="")
        for at, header in enumerate(headers):
            is_number = all(isinstance(row[at], int | float | Decimal | None) for row in rows)
            is_short = all(len(cell(row[at])) <= 11 for row in rows) and len(headers) <= 9
            table.add_column(
                Text(harmless(header)),
                justify="right" if is_number else "left",
                overflow="fold",
                no_wrap=is_short and " " not in header,
            )
        for at, row in enumerate(rows):
            cells = (str(value) if is_exact and isinstance(value, float | Decimal) else cell(value) for value in row)
            table.add_row(*map(Text, cells), end_section=has_total and at == len(rows) - 2)
        self._print(table)

    def section(self, section: "Section", **headers: str) -> None:
        """A section as a table of the named columns, or of all. One without rows is left out."""
        if section.rows:
            headers = headers or {name: name.replace("_", " ") for name in section.columns}
            self.heading(section.title)
            self.table(list(headers.values()), ([row[name] for name in headers] for row in section.rows))
            self.cut(section)

    def cut(self, section: "Section") -> None:
        if section.is_cut:
            self.say(f"Only the first {len(section.rows)} are shown; --limit 0 shows all.", style="dim")


def bar(share: float | None, mark: str = "#") -> str:
    """A share past 1 is off the scale, and drawn in plus signs."""
    return "" if share is None else "+" * BAR_CHARS if share > 1 else mark * round(share * BAR_CHARS)
