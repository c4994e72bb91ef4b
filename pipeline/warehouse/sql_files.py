"""Read the files of sql/. Each opens with a comment that says what it is, and may go on with `-- key: value` lines."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

from ..parsers.hosts import GRID_HOST
from .connection import literal

ROOT = Path(str(files("condorlake.sql")))

_KEY = re.compile(r"(?m)^-- (write|forget|read back|watch|kept by|first columns|layout|rows|column \w+): ")


@dataclass(frozen=True)
class SqlFile:
    name: str  # with its schema, unless that is main
    text: str

    @cached_property
    def _opening(self) -> list[str]:
        comment = re.match(r"(?:--.*\n)*", self.text)
        return [" ".join(re.sub(r"(?m)^--", "", part).split()) for part in _KEY.split(comment[0] if comment else "")]

    @property
    def description(self) -> str:
        return self._opening[0]

    @property
    def header(self) -> dict[str, str]:
        return dict(zip(self._opening[1::2], self._opening[2::2], strict=True))

    @cached_property
    def code(self) -> str:
        return re.sub(r"(?m)^ *--.*\n", "", self.text)

    @cached_property
    def mentions(self) -> list[str]:
        """The tables, views and macros that it reads, among other words."""
        own = re.findall(r"(\w+)(?: \([\w, ]+\))? as (?:not )?(?:materialized )?\($", self.code, re.MULTILINE)
        read = re.findall(r"\b(?:from|join)\s+([\w.]+)", self.code) + re.findall(r"\b(\w+)\(", self.code)
        return [name for name in dict.fromkeys(read) if name not in own]


def _filled(text: str) -> str:
    if "$alarms" in text:
        alarms = (f"select * from (\n{alarm.code})" for alarm in folder("alarms").values())
        text = text.replace("$alarms", "(" + "\nunion all by name\n".join(alarms) + ")")
    return text.replace("$grid_host", literal(GRID_HOST))


@cache
def folder(name: str) -> dict[str, SqlFile]:
    """The files in and under a folder of sql/, in order of path. Each is named by its file's name alone."""
    paths = sorted((ROOT / name).rglob("*.sql"))
    return {path.stem: SqlFile(path.stem, _filled(path.read_text("utf-8"))) for path in paths}


def query(name: str) -> str:
    return folder("queries")[name].text


def in_order(available: Mapping[str, SqlFile], wanted: Iterable[str]) -> list[SqlFile]:
    """Those of `wanted` that are available and what they use, each after what it uses."""
    ordered: dict[str, SqlFile] = {}

    def visit(name: str) -> None:
        if name in available and name not in ordered:
            for used in available[name].mentions:
                if used != name:
                    visit(used)
            ordered[name] = available[name]

    for name in wanted:
        visit(name)
    return list(ordered.values())
