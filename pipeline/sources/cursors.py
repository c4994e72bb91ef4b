"""Decide where to go on in each changed file.

A file continues a stream when it still holds every byte read into that stream, whatever it is now called
and whether or not it has been packed. Otherwise it is read from the start, and the load drops the repeats.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import xxhash

from ..lake.manifest import Cursor, Issue, Manifest, Stream
from . import access
from .discover import Found

_MOST_CANDIDATES = 8


@dataclass(frozen=True)
class Plan:
    found: Found
    stream: Stream | None  # the stream to extend, from its end; None for an empty file
    is_new: bool = False
    is_copy: bool = False  # the file holds exactly that stream


def _holds(found: Found, stream: Stream) -> bool:
    if not stream.spans or (not found.is_packed and found.info.st_size < stream.length):
        return False
    if stream.is_global and stream.head != found.head:
        return False
    try:
        with access.open_regular(found.path, found.owner) as (file, _):
            block = memoryview(bytearray(min(1 << 20, stream.length)))
            for span in stream.spans:
                hasher = xxhash.xxh3_64()
                file.seek(at := max(span.start, found.header_bytes))
                while at < span.end and (count := file.readinto(block[: span.end - at])):  # type: ignore[attr-defined]
                    hasher.update(block[:count])
                    at += count
                if hasher.hexdigest() != span.digest:
                    return False
    except access.READ_ERRORS:
        return False
    return True


class Planner:
    def __init__(self, state: Manifest, ids: Iterator[int]) -> None:
        self._ids = ids
        self._streams = {stream.id: stream for stream in state.streams}
        self.cursors = {cursor.path: cursor for cursor in state.cursors}
        self._by_inode = {cursor.signature[0]: cursor.stream for cursor in state.cursors if cursor.signature}
        self._by_head: dict[str, list[int]] = defaultdict(list)
        for stream in sorted(state.streams, key=lambda stream: stream.length):
            self._by_head[stream.head].append(stream.id)
        self._extended: set[int] = set()
        self._held: set[int] = set()
        self._displaced: list[tuple[Found, Stream]] = []

    def new_stream(self, path: str, form: str, modified_at: float, **more: object) -> Stream:
        stream = Stream(id=next(self._ids), path=access.printable(path), form=form, modified_at=modified_at)
        return msgspec.structs.replace(stream, **more)

    def stream_of(self, cursor: Cursor | None) -> Stream | None:
        return self._streams.get(cursor.stream) if cursor and cursor.stream else None

    def _plan(self, found: Found) -> Plan:
        own = self.stream_of(self.cursors.get(access.printable(found.path)))
        ids = [own.id if own else None, self._by_inode.get(found.info.st_ino), *self._by_head[found.head][::-1]]
        candidates = [self._streams[id_] for id_ in dict.fromkeys(ids) if id_][:_MOST_CANDIDATES]
        stream = next((stream for stream in candidates if found.form and _holds(found, stream)), None)
        if own and own.spans and stream is not own:
            self._displaced.append((found, own))
        if found.form is None:
            return Plan(found, None)

        replaces = None
        if stream:
            self._held.add(stream.id)
            if found.info.st_size == stream.length and not found.is_packed:
                return Plan(found, stream, is_copy=True)
            if stream.id not in self._extended:
                self._extended.add(stream.id)
                if not stream.is_open_ended and stream.form == found.form:
                    return Plan(found, stream)
                replaces = stream.id if stream.is_open_ended else None
        is_global = found.header_bytes > 0
        fresh = self.new_stream(found.path, found.form, found.info.st_mtime, is_global=is_global, replaces=replaces)
        return Plan(found, fresh, is_new=True)

    def plan(self, changed: list[Found]) -> list[Plan]:
        """Files known by their inode go first, so that a stream follows the original and not a copy."""
        known_first = sorted(changed, key=lambda found: found.info.st_ino not in self._by_inode)
        plans = {found.path: self._plan(found) for found in known_first}
        return [plans[found.path] for found in changed]

    def gaps(self) -> list[Issue]:
        """For each growing file whose earlier content was found nowhere."""
        issues = []
        for found, stream in self._displaced:
            # Dumps are meant to be overwritten, and DAGMan empties its node log at each rerun.
            if stream.id in self._held or stream.form not in ("history", "events"):
                continue
            if found.head == stream.head and found.info.st_size >= stream.length:
                reason = "edited in place: read again, and the records read before the edit are kept too"
            elif os.path.basename(found.path).endswith(".nodes.log"):
                continue
            else:
                reason = (
                    f"truncated, replaced or rotated away after {stream.records} records:"
                    " any that were written between the last run and then are missing"
                )
            issues.append(Issue(kind="gap", path=access.printable(found.path), reason=reason))
        return issues
