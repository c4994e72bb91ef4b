"""Cut a job event log, in text, XML or JSON form, into events, and mask their secrets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import markup, secrets
from ..masks import Masks
from ..records import Records
from ..scanner.lines import RecordLines, scan
from ..text import Problem, line_offsets, mask_of, matches
from .fields import STAMP

END = re.compile(rb"\n(?:\.\.\.|</c>|\},?|<c>[^\n]*</c>|\{[^\n]*\})[ \t]*\r?\n")

HEADER = rf"\d{{3}} \(-?\d{{1,10}}\.-?\d{{1,10}}\.-?\d{{1,10}}\) +{STAMP}"

_START = re.compile(rf'({HEADER})|^(?:<c>|\{{(?=\s*"))'.encode(), re.MULTILINE)
_TERMINATOR = re.compile(rb"^\.\.\.[ \t]*\n", re.MULTILINE)
_FILLER = re.compile(rb"(?:\s|\.\.\.|[\[\],]|<\?xml[^\n>]*>|<!DOCTYPE[^\n>]*>|</?(?:classads|Events)>)*+")
# In these events the body is free text, which may quote a line of a log.
_FREE_TEXT = (b"007", b"009", b"012", b"013", b"021")


def _starts(data: bytes) -> list[int]:
    """Where events begin, also in the middle of a line that a dying writer left unfinished."""
    starts: list[int] = []
    for found in _START.finditer(data):
        at = found.start()
        line = data.rfind(b"\n", 0, at) + 1
        if starts and at > line:
            opener = data[starts[-1] : starts[-1] + 3]
            is_quoted = opener in _FREE_TEXT and data[line] in b" \t" and data[at - 1] in b" \t\"'"
            if is_quoted or not opener.isdigit():
                continue
        starts.append(at)
    return starts


class _Piece(NamedTuple):
    offset: int
    event: bytes | None = None
    problem: str | None = None


def _repair(data: bytes, masks: Masks) -> Iterator[_Piece]:
    """Separate the events from the junk in bytes that are not simply one well-formed text event."""
    starts = _starts(data)
    done = 0
    for start, limit in zip([*starts, len(data)], [*starts[1:], len(data), len(data)], strict=False):
        if not _FILLER.fullmatch(data, done, start):
            quoted = secrets.mask(data[done:start].strip()[:200].decode(errors="ignore").partition("=")[0], masks)
            yield _Piece(done, problem=f"not an event: {quoted}")
        if start == len(data):
            return
        piece = data[start:limit]
        if piece[:1].isdigit():
            ending = _TERMINATOR.search(piece)
            end = ending.end() if ending else None
        else:
            spans = markup.xml_spans if piece.startswith(b"<") else markup.json_spans
            end = next((span.stop for span in spans(piece)), None)
        done = start + (end or len(piece))
        if end:
            yield _Piece(start, piece[:end].rstrip() + b"\n")
        else:
            quoted = secrets.mask(piece[:400].decode(errors="ignore").partition("\n")[0], masks)
            yield _Piece(start, problem=f"event cut short: {quoted}")


def mask(texts: pa.StringArray, masks: Masks) -> pa.StringArray:
    return secrets.mask_ads(texts, masks)


def split(data: bytes, masks: Masks) -> Records:
    """Cut `data`, which ends where an event does, into events."""
    lines = scan(data)
    distinct, count = lines.decoded(), len(lines.ids)
    ends = lines.where(mask_of(pc.equal(distinct, "...\n"))) + 1
    firsts = np.concatenate([[0], ends[ends < count], [count]])
    texts, positions = lines.records(firsts, distinct), lines.offsets[firsts[:-1]].astype(np.int64)

    is_odd = ~matches(texts, f"^{HEADER}")
    is_odd[-1] |= not len(ends) or ends[-1] != count
    # One pass finds the few events that need a closer look.
    inner = rf"(?s:.)\d{{3}} \(-?\d+\.-?\d+\.-?\d+\) |\n(?:<c>|\{{)|{secrets.hint(masks)}"
    is_odd |= matches(texts, inner)
    if not is_odd.any():
        return Records(positions, texts, [], RecordLines(lines.ids, distinct, firsts))

    found_at, found = [], []
    problems: list[Problem] = []
    for index in np.flatnonzero(is_odd):
        stretch = texts[index].as_buffer().to_pybytes()
        own_lines = line_offsets(stretch)
        for offset, event, problem in _repair(stretch, masks):
            line = np.searchsorted(own_lines, offset, "right") - 1
            position = int(lines.offsets[firsts[index] + line] + offset - own_lines[line])
            if problem:
                problems.append(Problem(position, problem))
            else:
                found_at.append(position)
                found.append(event)
    repaired = mask(pa.array(found, pa.string()), masks)
    positions = np.concatenate([positions[~is_odd], np.array(found_at, np.int64)])
    order = np.argsort(positions, kind="stable")
    texts = pa.concat_arrays([texts.filter(~is_odd), repaired]).take(order)
    return Records(positions[order], texts, problems)
