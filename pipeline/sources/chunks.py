"""Read records in chunks of bounded size, and write them to the lake."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..lake import staging
from ..lake.manifest import Issue, Part
from ..lake.parts import SCHEMAS, PartWriter
from ..parsers import facts, limits
from ..parsers.ads.facts import Choices
from ..parsers.formats import Format
from ..parsers.masks import Masks
from ..parsers.records import Records
from .files import access

CHUNK_BYTES = 13 * limits.MIB
_PART_BYTES = 64 * limits.MIB  # of text; a load takes a Parquet file whole, so this bounds its memory
_MOST_ISSUES = 1000  # from one file in one task


@dataclass(frozen=True)
class Chunk:
    position: int
    data: bytes
    is_oversized: bool = False  # it is part of a record that is larger than the limit, and is skipped
    is_unfinished: bool = False  # what follows the last finished record


def read_chunks(read: Callable[[int], bytes], form: Format, start: int, end: int | None) -> Iterator[Chunk]:
    """Read from byte `start`, where the file must be positioned, to byte `end`, in chunks that end where records do."""
    rest, position, is_skipping = b"", start, False
    while True:
        wanted = CHUNK_BYTES if end is None else min(CHUNK_BYTES, end - position - len(rest))
        block = read(wanted) if wanted > 0 else b""
        if not block:
            break
        data = rest + block if rest else block
        if len(rest) + CHUNK_BYTES > limits.RECORD_BYTES or is_skipping:
            first = form.first_end(data)
            if is_skipping or (first or len(data)) > limits.RECORD_BYTES:
                # The last bytes are kept, in case the record's end lies across two blocks.
                cut = first or max(len(data) - 1024, 0)
                yield Chunk(position, data[:cut], is_oversized=True)
                data, position, is_skipping = data[cut:], position + cut, not first
        cut = 0 if is_skipping else form.complete(data)
        if cut:
            yield Chunk(position, data[:cut])
        rest, position = data[cut:], position + cut
    if rest:
        yield Chunk(position, rest, is_oversized=is_skipping, is_unfinished=not is_skipping)


@dataclass(frozen=True)
class Destination:
    """Where a task writes its records, and the settings that it needs to mask and parse them."""

    root: Path
    writer: str  # the id of this run, which begins the names of its files
    masks: Masks
    choices: Choices


class _Waiting(NamedTuple):
    stream: int
    path: str
    chunk: Chunk


@dataclass
class Sink:
    """Cuts chunks of one format into records, and writes those to the lake.

    Chunks are gathered and parsed together, so that many small files cost as little as one large one.
    """

    to: Destination
    form: Format
    is_history: bool = False  # the ads are a schedd's answer about its history, which lacks a file's banner lines
    records: Counter[int] = field(default_factory=Counter)  # by stream
    issues: list[Issue] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._table = self.form.table
        self._writer = PartWriter(self.to.root, self._table, self.to.writer)
        self._parts: list[Part] = []
        self._waiting: list[_Waiting] = []
        self._waiting_bytes = 0
        self._issue_counts: Counter[int] = Counter()
        self._oversized_end: tuple[int, int] | None = None

    def _report(self, stream: int, path: str, position: int, reason: str) -> None:
        self._issue_counts[stream] += 1
        if self._issue_counts[stream] == _MOST_ISSUES:
            reason += f"; after {_MOST_ISSUES} unreadable places, later ones in this stretch are not listed"
        if self._issue_counts[stream] <= _MOST_ISSUES:
            issue = Issue(code="record_unreadable", path=access.printable(path), reason=reason)
            issue.stream, issue.position = stream, position
            self.issues.append(issue)

    def add(self, stream: int, path: str, chunk: Chunk) -> None:
        if chunk.is_oversized:
            if self._oversized_end != (stream, chunk.position):
                reason = f"record larger than the limit of {limits.RECORD_BYTES // limits.MIB} MiB"
                self._report(stream, path, chunk.position, reason)
            self._oversized_end = stream, chunk.position + len(chunk.data)
            return
        self._waiting.append(_Waiting(stream, path, chunk))
        self._waiting_bytes += len(chunk.data)
        if self._waiting_bytes >= CHUNK_BYTES // 2:
            self._flush()

    def _write(self, rows: pa.Table, cut: Records) -> None:
        self._writer.write(rows)
        if self._table == "events":
            found = facts.of_events(rows, self.to.choices, cut.lines)
        else:
            found = facts.of_ads(rows, np.full(rows.num_rows, self.is_history), self.to.choices, cut.lines)
        staging.write(self.to.root, self._writer.file, self.records.total(), found)
        if self._writer.text_bytes > _PART_BYTES:
            self._parts += self._writer.close()
            self._writer = PartWriter(self.to.root, self._table, self.to.writer)

    def _flush(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        if not waiting:
            return
        cut = self.form.split(b"".join(item.chunk.data for item in waiting), self.to.masks)
        starts = list(accumulate((len(item.chunk.data) for item in waiting), initial=0))
        shifts = np.array([item.chunk.position for item in waiting]) - starts[:-1]
        owners = np.searchsorted(starts, cut.positions, "right") - 1
        streams = np.array([item.stream for item in waiting])[owners]
        if len(streams):
            self._write(pa.table([streams, cut.positions + shifts[owners], cut.texts], SCHEMAS[self._table]), cut)
        for item, count in zip(waiting, np.bincount(owners).tolist(), strict=False):
            self.records[item.stream] += count
        for at, reason in cut.problems:
            owner = bisect_right(starts, at) - 1
            self._report(waiting[owner].stream, waiting[owner].path, at + int(shifts[owner]), reason)

    def close(self) -> list[Part]:
        self._flush()
        return self._parts + self._writer.close()
