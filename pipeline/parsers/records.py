"""One way to cut records from every file format."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from . import ad_records, event_records, markup
from .cut import Records
from .text import Problem, decode

# Formats that can be entered in the middle, and what ends a record in each.
RECORD_END = {"events": event_records.END, "history": ad_records.HISTORY_END, "long": ad_records.LONG_END}
_MARKUP_END = re.compile(rb"\n(?:</c>|\})")
_LAST_LINE = re.compile(rb"\n(?:\.\.\.|</c>|\}|\*\*\* .*CompletionDate = (?:\d{10}|0|-1)|\*\*\* .*Time ?= ?\d{10})\Z")


def _last_match(pattern: re.Pattern[bytes], data: bytes) -> int:
    for start in (max(0, len(data) - 512), max(0, len(data) - 65536), 0):
        if ends := [found.end() for found in pattern.finditer(data, start)]:
            return ends[-1]
    return 0


def complete(data: bytes, form: str) -> int:
    """How many bytes of `data` are finished records."""
    if form in RECORD_END:
        return _last_match(RECORD_END[form], data)
    return max((end for _, end in markup.spans(data, form == "xml")), default=0)


def first_end(data: bytes, form: str) -> int:
    """Where the first record that ends in `data` does so, or 0."""
    pattern = RECORD_END.get(form, _MARKUP_END)
    return found.end() if (found := pattern.search(data)) else 0


def is_begun(rest: bytes, form: str | None) -> bool:
    """Whether a record has begun in the bytes after the last finished one."""
    return bool(re.search(rb"\w *=" if form == "history" else rb"(?m)^\d{3} \(|<c>|\{", rest))


def ending(rest: bytes, form: str) -> bytes | None:
    """What completes the bytes after a file's last finished record; None if they must wait for the writer.

    An editor may have dropped the last newline, and `-long` text need not end in a blank line.
    """
    if form == "long":
        return b"\n\n" if rest.strip() else None
    return b"\n" if form in RECORD_END and _LAST_LINE.search(rest[-1024:]) else None


def _split_markup(data: bytes, is_xml: bool, drop: tuple[str, ...]) -> Records:
    """The lake holds every ad in one form, so these are rewritten as `-long` text."""
    starts, texts = [], []
    problems: list[Problem] = []
    for start, end in markup.spans(data, is_xml):
        try:
            ad = markup.read(decode(data[start:end]))
        except ValueError as error:
            problems.append((start, f"unreadable ad: {error}"))
            continue
        lines = (f"{name} = {markup.unparse(value)}".replace("\n", " ") for name, value in ad.items())
        starts.append(start)
        texts.append("\n".join(lines).encode("utf-8", "backslashreplace") + b"\n\n")
    if not texts:
        return Records(np.zeros(0, np.int64), pa.array([], pa.string()), problems)
    ads = ad_records.split(b"".join(texts), False, drop)
    offsets = np.cumsum([0, *map(len, texts)])

    def origin(positions: np.ndarray) -> np.ndarray:
        return np.asarray(np.array(starts)[np.searchsorted(offsets, positions, "right") - 1])

    problems += [(int(origin(np.array(at))), why) for at, why in ads.problems]
    return replace(ads, positions=origin(ads.positions), problems=problems)


def split(data: bytes, form: str, drop: tuple[str, ...]) -> Records:
    """Cut finished records into texts, masking secrets and dropping the attributes in `drop`."""
    if form == "events":
        return event_records.split(data, drop)
    if form in ("json", "xml"):
        return _split_markup(data, form == "xml", drop)
    return ad_records.split(data, form == "history", drop)
