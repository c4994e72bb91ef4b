"""Text as lines, where equal lines share an id. A pool's records repeat most lines, and each is then read only once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..text import between, decode, line_offsets, mask_of, offsets_of, patch
from . import loops

# Plain Python scans this much in about the time that it takes to import Numba and load the compiled loops.
PLAIN_BYTES = 8 << 20
_scanned_bytes = 0  # by this process


def _run(loop: Callable[..., Any], *arguments: np.ndarray | pa.Buffer) -> Any:
    """Call a loop, compiled unless this process has had little to scan. A buffer is text."""
    if _scanned_bytes <= PLAIN_BYTES:
        return loop(*(own.to_pybytes() if isinstance(own, pa.Buffer) else own.data for own in arguments))
    from . import compiler

    # Read-only, so that text from any source has the same type, and the loop is compiled only once.
    views = (memoryview(own).toreadonly() if isinstance(own, pa.Buffer) else own for own in arguments)
    return compiler.run(loop, *(np.frombuffer(own, np.uint8) if isinstance(own, memoryview) else own for own in views))


class RecordLines(NamedTuple):
    """The lines of some records."""

    ids: np.ndarray  # for each line, its index in `distinct`
    distinct: pa.StringArray  # "" for a line that is left out
    firsts: np.ndarray  # the index of each record's first line, then the number of lines

    def only(self, is_wanted: np.ndarray) -> "RecordLines":
        """The lines of some of the records. `distinct` has no others, since those could change how these are read."""
        sizes, is_used = np.diff(self.firsts), np.zeros(len(self.distinct), bool)
        is_used[ids := self.ids[np.repeat(is_wanted, sizes)]] = True
        new_ids = np.cumsum(is_used, dtype=np.int32) - 1
        return RecordLines(new_ids.take(ids), self.distinct.filter(is_used), np.append(0, np.cumsum(sizes[is_wanted])))


@dataclass(frozen=True)
class Lines:
    text: pa.Buffer
    offsets: np.ndarray  # where each line starts, and where the last one ends
    ids: np.ndarray  # for each line, its index in `distinct`
    distinct: pa.StringArray  # each with its newline; now and then, a line is here twice

    def where(self, is_wanted: np.ndarray) -> np.ndarray:
        """The indices of the lines whose distinct line is wanted."""
        return np.flatnonzero(is_wanted.take(self.ids)) if is_wanted.any() else np.zeros(0, np.int64)

    def decoded(self) -> pa.StringArray:
        """The distinct lines as text. Only those with a byte that is not plain ASCII go through `decode`."""
        edges = offsets_of(self.distinct)
        codes = np.frombuffer(self.distinct.buffers()[2], np.int8, edges[-1])
        odd = np.unique(np.searchsorted(edges, np.flatnonzero((codes <= 0) | (codes == ord("\r"))), "right") - 1)
        if not len(odd):
            return self.distinct
        taken = self.distinct.take(odd)
        clean = decode(taken.buffers()[2][: offsets_of(taken)[-1]].to_pybytes()).encode()
        return patch(self.distinct, odd, between(clean, line_offsets(clean)))

    def records(self, firsts: np.ndarray, distinct: pa.StringArray) -> pa.StringArray:
        """The records that begin at the lines `firsts`, with each line as `distinct` now has it."""
        changed = self.where(mask_of(pc.not_equal(distinct, self.distinct)))
        if not len(changed):
            return between(self.text, self.offsets[firsts])
        starts, ends, new = self.offsets[changed], self.offsets[changed + 1], distinct.take(self.ids[changed])
        pieces = between(self.text, np.concatenate([[0], np.column_stack([starts, ends]).ravel(), self.offsets[-1:]]))
        text = pc.replace_with_mask(pieces, np.arange(len(pieces)) % 2 == 1, new).buffers()[2]
        growth = offsets_of(new) - np.concatenate([[0], np.cumsum(ends - starts)])
        return between(text, self.offsets[firsts] + growth[np.searchsorted(changed, firsts)])


def scan(data: bytes | pa.Buffer) -> Lines:
    """What follows the last newline is left out."""
    global _scanned_bytes
    _scanned_bytes += len(data)
    text, seen = pa.py_buffer(data), np.zeros(len(data) // 64 + 1024, np.int32)
    # There could be a line for each byte. Only the memory that is written to is really used.
    offsets, ids, firsts = (np.empty(len(data) + 1, np.int32) for _ in range(3))
    lines, distinct = _run(loops.find_lines, text, seen, offsets, ids, firsts)
    return Lines(text, offsets[: lines + 1], ids[:lines], between(text, offsets[: lines + 1]).take(firsts[:distinct]))


def scan_records(records: pa.StringArray) -> tuple[Lines, np.ndarray]:
    """The lines of records that end with a newline; and the index of each record's first line, then the end."""
    edges = offsets_of(records)
    lines = scan(records.buffers()[2][edges[0] : edges[-1]])
    return lines, np.searchsorted(lines.offsets, edges - edges[0])


def lines_of(records: pa.StringArray) -> RecordLines:
    lines, firsts = scan_records(records)
    return RecordLines(lines.ids, lines.distinct, firsts)


class ByName(NamedTuple):
    """The lines of ads, with those of one name together."""

    starts: np.ndarray  # where each name's lines begin, then their number
    ids: np.ndarray  # for each line, its index in `distinct`
    ads: np.ndarray  # for each line, the index of its ad


def by_name(lines: RecordLines, name_ids: np.ndarray, names: int) -> ByName:
    """`name_ids` has the number of each distinct line's name."""
    counts = np.bincount(name_ids, np.bincount(lines.ids, minlength=len(name_ids)), names)
    found = ByName(np.append(0, np.cumsum(counts)).astype(np.int32), *np.empty((2, len(lines.ids)), np.int32))
    _run(loops.sort_by_name, lines.ids, lines.firsts, name_ids, found.starts.copy(), found.ids, found.ads)
    return found


class Headers(NamedTuple):
    """The start of each event. The offsets are those of the events' buffer."""

    event_number: np.ndarray
    cluster_id: np.ndarray
    proc_id: np.ndarray
    subproc_id: np.ndarray
    stamp_starts: np.ndarray
    stamp_ends: np.ndarray  # 0 if the event has no header, and its other values then mean nothing


def headers_of(events: pa.StringArray) -> Headers:
    headers = np.empty((len(Headers._fields), len(events)), np.int64)
    _run(loops.read_headers, events.buffers()[2], offsets_of(events).copy(), headers)
    return Headers(*headers)
