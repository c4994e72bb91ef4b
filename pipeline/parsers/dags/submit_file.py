"""Interpret enough of the submit language to learn a job's commands, above all the names of its output files."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field

Read = Callable[[str], str]  # a file's text by its name in the description; empty if it cannot be had
Match = Callable[[str, str], list[str]]  # the names that fit a pattern, sorted; of "files", "dirs" or both ("")

_STATEMENT = re.compile(
    r"(?im)^[ \t]*(?:(?P<name>[+\w.]+)[ \t]*=(?P<value>.*)|include[ \t]*(?:ifexist[ \t]*)?:(?P<file>.*)"
    r"|(?P<branch>if|elif|else|endif)\b(?P<condition>.*)"
    r"|queue\b(?P<queue>[^\n]*?\b(?:in|from|matching)\b[^\n($]*\((?:\$\([^)]*\)|[^)])*|.*))"
)
_ITEMS = re.compile(r"(?is)(\d{0,9})(.*?)\b(in|from|matching)\b\s*(files\b|dirs\b|)\s*(\[[-\d: ]*\]|)\s*(\(?)(.*)")
_VERSION = re.compile(r"version\s*([<>=!]=?)\s*(\d{1,4}(?:\.\d{1,4}){0,2})")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
UNKNOWN = "$UNKNOWN()"  # the value of a macro that is defined, but not in these files
_MOST_STEPS = 32
_MACRO = re.compile(r"\$\$?\(([\w.]+)(?::([^()$]*))?\)|\$INT\(([\w.]+)(?:, *(%0?\d?d))?\)|\$F([pdnxq]+)\(([\w.]+)\)")
_LONGEST_PATH = 4096
_MOST_INCLUDES = 32


@dataclass(frozen=True)
class Queue:
    """A queue statement, with its list of items."""

    jobs: int | None  # None when that cannot be told from here
    jobs_per_item: int = 1
    item_names: tuple[str, ...] = ()
    items: tuple[str, ...] = ()

    def macros(self, number: int) -> dict[str, str]:
        if not self.item_names:
            return {"step": str(number)}
        row, step = divmod(number, self.jobs_per_item)
        cells = re.split(r"[\s,]+", self.items[row], maxsplit=len(self.item_names) - 1) if row < len(self.items) else []
        if len(self.item_names) == 1 and cells:
            cells = [self.items[row]]
        values = dict.fromkeys(self.item_names, "" if cells else UNKNOWN) | dict(
            zip(self.item_names, cells, strict=False)
        )
        return values | {"step": str(step), "row": str(row), "itemindex": str(row)}


@dataclass(frozen=True)
class Branch:
    keyword: str  # if, elif, else or endif
    condition: str


@dataclass(frozen=True)
class Unexpanded:
    """A queue statement, whose arguments may hold macros."""

    arguments: str


@dataclass
class Description:
    statements: list[tuple[str, str] | Branch | Unexpanded]
    read_items: Read
    match: Match
    is_whole: bool  # False if some of it could not be read, so that any macro may have a definition we do not see
    _queues: dict[str, Queue] = field(default_factory=dict)

    def queue(self, arguments: str, macros: dict[str, str]) -> Queue:
        arguments = expand(arguments, macros) or arguments if "$" in arguments else arguments
        if arguments not in self._queues:
            self._queues[arguments] = _queue(arguments, self.read_items, self.match)
        return self._queues[arguments]


def _queue(arguments: str, read_items: Read, match: Match) -> Queue:
    found = _ITEMS.fullmatch(arguments)
    if not found:
        return Queue(int(arguments or 1) if re.fullmatch(r"[0-9]{0,9}", arguments) else None)
    count, names, how, kind, part, is_inline, text = found.groups()
    if how.lower() == "from":
        lines = (text if is_inline else read_items(kind + text)).split("\n")
        items = [line.strip() for line in lines if line.strip() and not (is_inline and line.strip()[0] == "#")]
    elif how.lower() == "in":
        items = re.findall(r"[^\s,]+", f"{kind} {text}")
    else:
        items = list(dict.fromkeys(name for word in text.split() for name in match(word, kind.lower())))
    if bounds := re.fullmatch(r"\[(-?\d{1,9})?:(-?\d{1,9})?(?::([1-9]\d{0,8})?)?\]", part.replace(" ", "")):
        items = items[slice(*(int(bound) if bound else None for bound in bounds.groups()))]
    elif part:
        items = []
    each = max(int(count or 1), 1)
    return Queue(each * len(items) or None, each, tuple(re.findall(r"\w+", names.lower())) or ("item",), tuple(items))


def parse(text: str, read_included: Read, read_items: Read, match: Match) -> Description:
    description = Description([], read_items, match, is_whole=bool(text))
    included: list[str] = []

    def add(text: str) -> None:
        description.is_whole &= not re.search(r"(?im)^[ \t]*(?:include[ \t]+command|use[ \t]+\w+[ \t]*:)", text)
        for found in _STATEMENT.finditer(text.replace("\\\n", "")):
            if found["name"]:
                description.statements.append((found["name"].lower(), found["value"].strip()))
            elif found["branch"]:
                description.statements.append(Branch(found["branch"].lower(), found["condition"].strip()))
            elif found["queue"] is not None:
                description.statements.append(Unexpanded(found["queue"].strip()))
            elif len(included) < _MOST_INCLUDES and found["file"].strip() not in included:
                included.append(found["file"].strip())
                more = read_included(included[-1])
                description.is_whole &= bool(more) or "ifexist" in found[0].lower()
                add(more)

    add(text)
    return description


def _condition_value(condition: str, macros: dict[str, str], version: str | None) -> bool | None:
    """The truth of an `if` or `elif` condition. None if these files do not settle it."""
    if (text := expand(condition, macros, "")) is None:
        return None
    is_negated, text = text.startswith("!"), text.lstrip("! ").lower()
    if text.split()[:1] == ["defined"]:
        name = text.removeprefix("defined").strip()
        truth: bool | None = bool(name if "$" in condition else macros.get(name))
    elif (found := _VERSION.fullmatch(text)) and version:
        wanted = [int(number) for number in found[2].split(".")]
        own = [int(number) for number in re.findall(r"\d{1,4}", version)][: len(wanted)]
        truth = own != wanted if found[1][0] == "!" else "<=>"[(own >= wanted) + (own > wanted)] in found[1]
    else:
        truth = _TRUTHS.get(text)
    return None if truth is None else truth != is_negated


def macros_of(
    description: Description, proc: int, before: dict[str, str], after: dict[str, str], version: str | None = None
) -> dict[str, str]:
    """The macros that are in force when job number `proc` is queued.

    The description can override the macros in `before`, and those in `after` override the description.
    """
    macros = dict(before)
    blocks: list[list[bool | None]] = []  # for each open `if`, whether the condition of each branch so far holds
    for statement in description.statements:
        if isinstance(statement, Branch):
            truth = True if statement.keyword == "else" else _condition_value(statement.condition, macros, version)
            if statement.keyword == "if":
                blocks.append([truth])
            elif blocks:
                blocks.pop() if statement.keyword == "endif" else blocks[-1].append(truth)
        elif any(block[-1] is False or True in block[:-1] for block in blocks):
            continue
        elif isinstance(statement, Unexpanded):
            queue = description.queue(statement.arguments, macros | after)
            if queue.jobs is None or proc < queue.jobs:
                return macros | after | queue.macros(proc)
            proc -= queue.jobs
        else:
            name, value = statement
            if name in macros and "$" in value:  # only a macro's reference to itself is expanded at once
                value = macros[name].join(re.split(rf"(?i)\$\({re.escape(name)}\)", value, maxsplit=8))
            macros[name] = UNKNOWN if any(None in block for block in blocks) else value[: _LONGEST_PATH + 1]
    return macros | after


def expand(text: str, macros: dict[str, str], undefined: str | None = None) -> str | None:
    """Substitute macros in `text`. None if one's value is unknown. One that is not defined becomes `undefined`."""

    def value(found: re.Match[str]) -> str:
        name, default, integer, pattern, parts, path = found.groups()
        text = macros.get((name or integer or path).lower(), default)
        if text is None and name and not found[0].startswith("$$"):  # $$() is filled in from the machine
            text = undefined
        if text is None or (not name and "$" in text):
            return found[0] if text is None else found[0].replace(integer or path, expand_once(text))
        if integer:
            return (pattern or "%d") % int(text) if re.fullmatch(r"[0-9]{1,18}", text) else found[0]
        if path:
            folder, file = posixpath.split(text)
            stem, suffix = posixpath.splitext(file)
            pieces = {"p": folder and folder + "/", "d": posixpath.basename(folder) + "/", "n": stem, "x": suffix}
            return "".join(piece for letter, piece in pieces.items() if letter in parts) if parts != "q" else text
        return text

    def expand_once(text: str) -> str:
        return text.removeprefix("$(").removesuffix(")")

    for _ in range(_MOST_STEPS):
        if "$" not in text or len(text) > _LONGEST_PATH:
            break
        text = _MACRO.sub(lambda found: value(found)[:_LONGEST_PATH], text)
    return None if re.search(r"\$\w*\(", text) or len(text) > _LONGEST_PATH else text
