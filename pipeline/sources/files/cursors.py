"""Decide from which byte to read each changed file.

A file continues a stream when it still holds every byte read into that stream, whatever it is now called
and whether or not it has been packed. Otherwise it is read from the start, and the load drops the repeats.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import xxhash

from ...lake.manifest import Cursor, Issue, Span, Stream
from ...parsers import rotations
from ...parsers.formats import FORMATS
from ..harvest import Harvest
from . import access, discover
from .discover import Found

_MOST_CANDIDATES = 8


@dataclass(frozen=True)
class Plan:
    found: Found
    stream: Stream | None  # the stream to extend, from its end; None for a file that holds no records
    is_copy: bool = False  # the file holds exactly that stream, so there is nothing new to read


def holds(path: str, owner: int | None, spans: Sequence[Span], skipped_bytes: int = 0) -> bool:
    """Whether the file has the same bytes at `spans` as when they were read."""
    try:
        with access.open_regular(path, owner) as opened:
            if not spans or (not opened.is_packed and opened.info.st_size < spans[-1].end):
                return False
            block = memoryview(bytearray(min(1 << 20, spans[-1].end)))
            for span in spans:
                hasher = xxhash.xxh3_64()
                opened.file.seek(at := max(span.start, skipped_bytes))
                while at < span.end and (count := opened.file.readinto(block[: span.end - at])):
                    hasher.update(block[:count])
                    at += count
                if hasher.hexdigest() != span.digest:
                    return False
    except access.READ_ERRORS:
        return False
    return True


def _holds_stream(found: Found, stream: Stream, spans: Sequence[Span]) -> bool:
    if stream.is_global and stream.head != found.head:
        return False
    return holds(found.path, found.owner, spans, found.header_bytes if stream.is_global else 0)


class Planner:
    def __init__(self, harvest: Harvest) -> None:
        self._harvest = harvest
        self.cursors = {cursor.path: cursor for cursor in harvest.state.cursors}
        of_files = [cursor for cursor in harvest.state.cursors if cursor.signature and cursor.kind != "dag"]
        self._by_inode = {cursor.signature[0]: cursor.stream for cursor in of_files}
        self._index_streams()
        self._extended: set[int] = set()
        self._still_held: set[int] = set()  # streams that some changed file holds whole
        self._overwritten: list[tuple[Found, Stream]] = []  # files that no longer hold what was read from them

    def _index_streams(self) -> None:
        self._streams = {stream.id: stream for stream in self._harvest.state.streams if not stream.origin}
        self._by_head: dict[str, list[int]] = defaultdict(list)
        for stream in sorted(self._streams.values(), key=lambda stream: stream.length):
            self._by_head[stream.head].append(stream.id)

    def _recall(self, changed: list[Found]) -> None:
        """A file that was gone for long may be back, under any name."""
        cursors = filter(None, (self.cursors.get(access.printable(found.path)) for found in changed))
        ids = {cursor.stream or 0 for cursor in cursors} - self._streams.keys()
        if self._harvest.recall({found.head for found in changed}, ids=ids):
            self._index_streams()

    def stream_of(self, cursor: Cursor | None) -> Stream | None:
        return self._streams.get(cursor.stream) if cursor and cursor.stream else None

    def _note_if_overwritten(self, found: Found, cursor: Cursor, own: Stream) -> None:
        # A copy of this file may have grown, and extended the stream past where this file ever reached.
        size = cursor.signature[1] if cursor.records < own.records and cursor.signature[1:] else own.length
        spans = [span for span in own.spans if span.end <= size]
        if own.spans and not (len(spans) < len(own.spans) and _holds_stream(found, own, spans)):
            self._overwritten.append((found, own))

    def _plan(self, found: Found) -> Plan:
        cursor = self.cursors.get(access.printable(found.path))
        own = self.stream_of(cursor)
        rotated = self.cursors.get(access.printable(rotations.rotated_from(found.path)))
        ids = [own.id if own else None, self._by_inode.get(found.info.st_ino), rotated.stream if rotated else None]
        ids += self._by_head[found.head][::-1]
        known = [self._streams[id_] for id_ in dict.fromkeys(ids) if id_ and id_ in self._streams]
        candidates = known[:_MOST_CANDIDATES] if found.form else []
        stream = next((stream for stream in candidates if _holds_stream(found, stream, stream.spans)), None)
        if cursor and own and stream is not own:
            self._note_if_overwritten(found, cursor, own)
        if found.form is None:
            return Plan(found, None)

        replaces = None
        if stream:
            self._still_held.add(stream.id)
            if found.info.st_size == stream.length and not found.is_packed:
                return Plan(found, stream, is_copy=True)
            if stream.id not in self._extended:
                self._extended.add(stream.id)
                if not stream.is_open_ended and stream.form == found.form:
                    return Plan(found, stream)
                replaces = stream.id if stream.is_open_ended else None
        fresh = self._harvest.new_stream(found.path, found.form, found.info.st_mtime)
        target = access.printable(os.path.realpath(found.path)) if os.path.islink(found.path) else None
        is_global = found.header_bytes > 0
        return Plan(found, msgspec.structs.replace(fresh, is_global=is_global, replaces=replaces, link_target=target))

    def plan(self, changed: list[Found]) -> list[Plan]:
        """Files known by their inode go first, so that a stream follows the original and not a copy."""
        self._recall(changed)
        known_first = sorted(changed, key=lambda found: found.info.st_ino not in self._by_inode)
        plans = {found.path: self._plan(found) for found in known_first}
        return [plans[found.path] for found in changed]

    def gaps(self) -> list[Issue]:
        """An issue for each log that was edited or truncated, unless another file now holds its earlier content."""
        issues = []
        for found, stream in self._overwritten:
            # Saved output, such as that of condor_q -long, is meant to be overwritten.
            if stream.id in self._still_held or stream.form not in FORMATS or not FORMATS[stream.form].is_log:
                continue
            if found.head == stream.head and found.info.st_size >= stream.length:
                code = "file_edited"
                reason = "edited in place: read again, and the records read before the edit are kept too"
            # DAGMan empties its node log at each rerun, and a rotation was complete when it was read.
            elif found.path.endswith(".nodes.log") or discover.is_rotation(found.path):
                continue
            else:
                code = "file_truncated"
                reason = (
                    f"truncated, replaced or rotated away after {stream.records} records:"
                    " any that were written between the last run and then are missing"
                )
            issues.append(Issue(code=code, path=access.printable(found.path), reason=reason))
        return issues
