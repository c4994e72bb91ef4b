"""Read the files of sql/. Each opens with a comment that says what it is, and may go on with `-- key: value` lines.

docs/sql.md explains the folders and the keys.
"""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec
import xxhash

from ..connection import Connection, connect
from . import syntax
from .cache import cached

ROOT = Path(str(files("condorlake.sql")))
PACKAGE = Path(__file__).parents[2]
ALL_RULES = "all_rules"  # the view that is made for us, as the union of the files in alarms/rules/

_KEYS = re.compile(
    r"public|write|forget|runs before|read back|first columns|dated by|days from|export|export reads|personal|filter"
    r"|handed over|check|deletes from|needs|times|morning|layout|rows|at most|column \w+|(?:about|follows) [a-z ]+"
)
_KEY_LINE = re.compile(r"-- ([a-z][\w ]*): (.*)")
_MACRO = re.compile(r"(?s)create macro \w+\(.*?\) as(?P<table> table)?\s(?P<body>.*)")


class Link(msgspec.Struct, frozen=True):
    """A line `about KEY: COLUMNS` or `follows KEY: COLUMNS` of a stored table; see increments/days.py."""

    verb: str
    key: str
    columns: str


class SqlFile(msgspec.Struct, frozen=True):
    path: str  # within sql/
    description: str
    header: dict[str, str]
    links: list[Link]
    code: str  # without the lines that are only a comment
    reads: list[str] = []  # the other files that it reads or calls, and the staged tables
    parameters: list[str] = []

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].removesuffix(".sql")

    @property
    def subject(self) -> str:
        return self.path.split("/")[0]

    @property
    def kind(self) -> str:
        """staging, tables, views, rules, macros, checks, queries or edits; under reports/, the report's name."""
        return self.path.split("/")[1]

    def listed(self, key: str) -> list[str]:
        return [item.strip() for item in self.header.get(key, "").split(",") if item]


def digest(*things: object) -> str:
    return xxhash.xxh3_64_hexdigest(msgspec.json.encode(things, order="sorted"))


def opening_comment(text: str) -> list[str]:
    return re.findall(r"--.*", re.split(r"(?m)^(?!--)", text, maxsplit=1)[0])


def _read(path: str, text: str) -> SqlFile:
    """A value goes on in lines that are indented. Any other line after the first key is a plain comment."""
    description, entries, goes_on = list[str](), list[tuple[str, str]](), False
    for line in opening_comment(text):
        found = _KEY_LINE.fullmatch(line)
        if found and _KEYS.fullmatch(found[1]):
            entries.append((found[1], found[2]))
            goes_on = True
        elif found and (entries or (description[-1:] and description[-1].endswith("."))):
            raise ValueError(f'sql/{path}: "{found[1]}" is no key of a header; see docs/sql.md')
        elif not entries:
            description.append(line[2:].strip())
        elif goes_on := goes_on and line.startswith("--  "):
            entries[-1] = entries[-1][0], f"{entries[-1][1]} {line[2:].strip()}"
    linking = ((*key.partition(" "), value) for key, value in entries if key.startswith(("about ", "follows ")))
    links = [Link(verb, key, columns) for verb, _, key, columns in linking]
    code = re.sub(r"(?m)^ *--.*\n", "", text)
    return SqlFile(path, " ".join(description), dict(entries), links, code)


def _with_reads(db: Connection, file: SqlFile, known: set[str]) -> SqlFile:
    if file.kind == "edits" or (file.kind == "tables" and "write" not in file.header):
        return file  # these are no SELECT
    macro = _MACRO.fullmatch(file.code)
    select = file.code if not macro else macro["body"] if macro["table"] else f"select {macro['body']}"
    try:
        found = syntax.mentions(db, select)
    except ValueError as error:
        raise ValueError(f"sql/{file.path}: {error}") from None
    reads = sorted(name for name in found.names if name in known or name.startswith("staged_"))
    return msgspec.structs.replace(file, reads=reads, parameters=sorted(found.parameters))


def _parse(texts: dict[str, str]) -> list[SqlFile]:
    found = [_read(path, text) for path, text in texts.items()]
    rules = [file.name for file in found if file.kind == "rules"]
    union = "\nunion all by name\n".join(f"select * from internal.{name}" for name in rules)
    found.append(SqlFile(f"alarms/views/{ALL_RULES}.sql", "One row per row of any rule.", {}, [], union))
    names = [file.name for file in found if file.subject != "reports"]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"sql/: two files are named {twice[0]}.sql")
    with connect() as db:
        return [_with_reads(db, file, set(names)) for file in found]


def _texts(folder: Path, ending: str) -> dict[str, str]:
    """By path within the folder. Every command reads these, and pathlib would take three times as long."""
    paths = (os.path.join(within, name) for within, _, names in os.walk(folder) for name in names)
    found = {}
    for path in sorted(path for path in paths if path.endswith(ending)):
        with open(path, encoding="utf-8") as file:
            found[path.removeprefix(f"{folder}/")] = file.read()
    return found


@cache
def program_digest() -> str:
    """Changes with any edit to the files from which a warehouse is made, be it only to a comment."""
    python = [_texts(PACKAGE / folder, ".py") for folder in ("parsers", "warehouse")]
    return digest(_texts(ROOT, ".sql"), _texts(ROOT, ".toml"), python)


@cache
def every_file() -> list[SqlFile]:
    """In order of path."""
    encoded = cached(f"files-{program_digest()}", lambda: msgspec.msgpack.encode(_parse(_texts(ROOT, ".sql"))))
    return msgspec.msgpack.decode(encoded, type=list[SqlFile])


@cache
def by_name() -> dict[str, SqlFile]:
    """All but the sections of reports, whose names need not be unique."""
    return {file.name: file for file in every_file() if file.subject != "reports"}


def of_kind(*kinds: str) -> list[SqlFile]:
    return [file for file in by_name().values() if file.kind in kinds]


def with_key(key: str) -> list[SqlFile]:
    return [file for file in by_name().values() if key in file.header]


def public_relations() -> dict[str, SqlFile]:
    return {file.name: file for file in with_key("public") if file.kind != "macros"}


def of_report(report: str) -> list[SqlFile]:
    return [file for file in every_file() if (file.subject, file.kind) == ("reports", report)]


def query(name: str) -> str:
    return by_name()[name].code


def reached_from(names: Iterable[str], looks_into: Callable[[SqlFile], bool] = lambda _: True) -> list[SqlFile]:
    """The files of these names, and all that they read, through those that `looks_into` accepts."""
    found, waiting = dict[str, SqlFile](), list(names)
    while waiting:
        if (name := waiting.pop()) not in found and (file := by_name().get(name)):
            found[name] = file
            waiting += file.reads if looks_into(file) else []
    return [found[name] for name in sorted(found)]
