"""The file names that a submit description gives a job."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass

Read = Callable[[str], str]  # a file's text by its name in the description; empty if it cannot be had

_STATEMENT = re.compile(
    r"(?im)^[ \t]*(?:(?P<name>[+\w.]+)[ \t]*=(?P<value>.*)|include[ \t]*(?:ifexist[ \t]*)?:(?P<file>.*)"
    r"|queue\b(?P<queue>[^\n]*?\b(?:in|from)[ \t]*\([^)]*|.*))"
)
_ITEMS = re.compile(r"(?is)(\d{0,9})(.*?)\b(in|from)\b\s*(\(?)(.*)")
_MACRO = re.compile(r"\$\$?\(([\w.]+)(?::([^()$]*))?\)|\$INT\(([\w.]+)(?:, *(%0?\d?d))?\)|\$F([pdnx]+)\(([\w.]+)\)")
_LONGEST_PATH = 4096
_MOST_INCLUDES = 32


@dataclass(frozen=True)
class Queue:
    jobs: int | None  # None when that cannot be told from here
    jobs_per_item: int = 1
    item_names: tuple[str, ...] = ()
    items: tuple[str, ...] = ()

    def macros(self, number: int) -> dict[str, str]:
        if not self.item_names:
            return {"step": str(number)}
        row, step = divmod(number, self.jobs_per_item)
        cells = re.split(r"[\s,]+", self.items[row], maxsplit=len(self.item_names)) if row < len(self.items) else []
        if len(self.item_names) == 1 and cells:
            cells = [self.items[row]]
        values = dict(zip(self.item_names, cells, strict=False))
        return values | {"step": str(step), "row": str(row), "itemindex": str(row)}


Statement = tuple[str, str] | Queue


def _queue(arguments: str, read_items: Read) -> Queue:
    found = _ITEMS.fullmatch(arguments)
    if not found:
        return Queue(int(arguments or 1) if re.fullmatch(r"[0-9]{0,9}", arguments) else None)
    count, names, how, is_inline, text = found.groups()
    if how.lower() == "in":
        items = re.findall(r"[^\s,]+", text)
    else:
        items = [line.strip() for line in (text if is_inline else read_items(text)).split("\n") if line.strip()]
    each = max(int(count or 1), 1)
    return Queue(each * len(items) or None, each, tuple(re.findall(r"\w+", names.lower())) or ("item",), tuple(items))


def parse(text: str, read_included: Read, read_items: Read) -> list[Statement]:
    statements: list[Statement] = []
    included: list[str] = []

    def add(text: str) -> None:
        for found in _STATEMENT.finditer(text.replace("\\\n", "")):
            if found["name"]:
                statements.append((found["name"].lower(), found["value"].strip()))
            elif found["queue"] is not None:
                statements.append(_queue(found["queue"].strip(), read_items))
            elif len(included) < _MOST_INCLUDES and found["file"].strip() not in included:
                included.append(found["file"].strip())
                add(read_included(included[-1]))

    add(text)
    return statements


def macros_of(statements: list[Statement], proc: int, before: dict[str, str], after: dict[str, str]) -> dict[str, str]:
    """What is in force when `proc` is queued. `before` and `after` are set on either side of the description."""
    macros = dict(before)
    for statement in statements:
        if not isinstance(statement, Queue):
            name, value = statement
            if name in macros and "$" in value:  # only a macro's reference to itself is expanded at once
                value = macros[name].join(re.split(rf"(?i)\$\({re.escape(name)}\)", value, maxsplit=8))
            macros[name] = value[: _LONGEST_PATH + 1]
        elif statement.jobs is None or proc < statement.jobs:
            return macros | after | statement.macros(proc)
        else:
            proc -= statement.jobs
    return macros | after


def expand(text: str, macros: dict[str, str]) -> str | None:
    """None when a macro's value cannot be known from here."""

    def value(found: re.Match[str]) -> str:
        name, default, integer, pattern, parts, path = found.groups()
        text = macros.get((name or integer or path).lower(), default)
        if text is None or (not name and "$" in text):
            return found[0] if text is None else found[0].replace(integer or path, expand_once(text))
        if integer:
            return (pattern or "%d") % int(text) if re.fullmatch(r"[0-9]{1,18}", text) else found[0]
        if path:
            folder, file = posixpath.split(text)
            stem, suffix = posixpath.splitext(file)
            pieces = {"p": folder and folder + "/", "d": posixpath.basename(folder) + "/", "n": stem, "x": suffix}
            return "".join(piece for letter, piece in pieces.items() if letter in parts)
        return text

    def expand_once(text: str) -> str:
        return text.removeprefix("$(").removesuffix(")")

    for _ in range(16):
        if "$" not in text or len(text) > _LONGEST_PATH:
            break
        text = _MACRO.sub(lambda found: value(found)[:_LONGEST_PATH], text)
    return None if re.search(r"\$\w*\(", text) or len(text) > _LONGEST_PATH else text.strip('"')
