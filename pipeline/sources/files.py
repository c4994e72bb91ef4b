"""Read logs and ad files: divide the work into tasks, and put their results together."""

import os
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import msgspec
import xxhash

from ..lake.manifest import Cursor, Issue, Manifest, Span, Stream
from ..parsers import limits, recognise, records
from . import access, discover
from .chunks import Destination, Sink, read_chunks
from .cursors import Plan
from .discover import Found

PIECE_BYTES = 50 * limits.MIB  # a task's share of a large file, or of many small ones
_WRITER_SECONDS = 3600
_KINDS = {"events": "event_log", "history": "history", None: "event_log"}


@dataclass(frozen=True)
class Piece:
    found: Found
    stream: int
    start: int
    end: int | None  # None: to the end of a packed file
    is_last: bool


def _unfinished(found: Found, rest: bytes, ending: bytes | None) -> str | None:
    """What to say of the bytes after a file's last finished record. A writer that is at work gets time."""
    if found.form == "long":
        is_cut = ending is not None and not rest.endswith(b"\n")
        return "unfinished last line: its ad was read, but that value may be cut short" if is_cut else None
    is_settled = found.is_packed or found.form in ("json", "xml") or discover.is_rotation(found.path)
    is_settled |= time.time() - found.info.st_mtime > _WRITER_SECONDS
    if ending is None and is_settled and records.is_begun(rest, found.form):
        return "unfinished last record: the file ends inside it, so it was not read"
    return None


@dataclass(frozen=True)
class ReadFiles:
    """A task. Its manifest's streams hold only what this task read."""

    to: Destination
    form: str
    pieces: list[Piece]

    @property
    def name(self) -> str:
        more = f" and {len(self.pieces) - 1} more" if len(self.pieces) > 1 else ""
        return access.printable(os.path.basename(self.pieces[0].found.path)) + more

    def _read(self, piece: Piece, sink: Sink, result: Manifest) -> None:
        found, hasher, end, oversized = piece.found, xxhash.xxh3_64(), piece.start, 0
        share = Stream(id=piece.stream, path="", form=self.form, modified_at=found.info.st_mtime)
        issue = partial(Issue, kind="record", path=access.printable(found.path))
        try:
            with access.open_regular(found.path, found.owner) as (file, info):
                if discover.signature(info) != discover.signature(found.info):
                    head = discover.identify(file.read(min(recognise.HEAD_BYTES, found.info.st_size)))[0]
                    if info.st_ino != found.info.st_ino or head != found.head or found.is_packed:
                        return  # rotated since the search; the next run finds it under its new name
                file.seek(piece.start)
                for chunk in read_chunks(file, self.form, piece.start, piece.end):
                    oversized = oversized + len(chunk.data) if chunk.is_oversized else 0
                    if found.is_packed:
                        access.check_unpacked(chunk.position, info, oversized)
                    data, skipped = chunk.data, max(found.header_bytes - chunk.position, 0)
                    if chunk.is_unfinished:
                        ending = records.ending(data, self.form) if piece.is_last else None
                        if piece.is_last and (note := _unfinished(found, data, ending)):
                            result.issues.append(issue(position=chunk.position, reason=note, stream=piece.stream))
                        if ending is None:
                            break
                        share.is_open_ended = self.form != "events"
                        chunk = replace(chunk, data=data + ending)
                    hasher.update(memoryview(data)[skipped:])
                    end = chunk.position + len(data)
                    sink.add(piece.stream, found.path, chunk)
        except access.READ_ERRORS as error:
            if getattr(error, "errno", None) in access.DISK_FULL:
                raise
            result.issues.append(issue(position=end, reason=f"not read to its end: {access.explain(error)}"))
            if isinstance(error, OSError) and error.errno and end == piece.start:
                return
        share.spans = [Span(piece.start, end, hasher.hexdigest())]
        result.streams.append(share)

    def __call__(self) -> Manifest:
        result, sink = Manifest(), Sink(self.to, self.form)
        for piece in self.pieces:
            self._read(piece, sink, result)
        result.parts = sink.close()
        result.issues += sink.issues
        for share in result.streams:
            share.records = sink.records[share.id]
        return result


def _pieces(found: Found, stream: Stream) -> list[Piece]:
    """A large file is cut where records end, so that several tasks can read it at once."""
    size = None if found.is_packed else found.info.st_size
    edges: list[int] = [stream.length]
    if size and size - stream.length > PIECE_BYTES and stream.form in records.RECORD_END:
        try:
            with access.open_regular(found.path, found.owner) as (file, _):
                for near in range(stream.length + PIECE_BYTES, size - PIECE_BYTES // 8, PIECE_BYTES):
                    file.seek(near)
                    if first := records.first_end(file.read(min(PIECE_BYTES // 8, limits.MIB)), stream.form):
                        edges.append(near + first)
        except access.READ_ERRORS:
            pass  # the task meets the same error, and reports it
    return [Piece(found, stream.id, start or 0, end, end == size) for start, end in pairwise([*edges, size])]


def tasks(plans: list[Plan], to: Destination) -> list[ReadFiles]:
    made: list[ReadFiles] = []
    gathering: dict[str, tuple[ReadFiles, int]] = {}
    for plan in plans:
        if plan.stream is None or plan.is_copy:
            continue
        form, pieces = plan.stream.form, _pieces(plan.found, plan.stream)
        if len(pieces) > 1:
            made += [ReadFiles(to, form, [piece]) for piece in pieces]
            continue
        task, load = gathering.get(form, (None, PIECE_BYTES))
        if task is None or load >= PIECE_BYTES:
            made.append(task := ReadFiles(to, form, []))
            load = 0
        task.pieces.extend(pieces)
        size = plan.found.info.st_size
        gathering[form] = task, load + (size * 10 if plan.found.is_packed else size - plan.stream.length)
    return made


def combine(plans: list[Plan], done: list[tuple[ReadFiles, Manifest]]) -> Manifest:
    """One manifest, in which each stream has grown by the pieces that join up."""
    reached = {plan.stream.id: plan.stream.length for plan in plans if plan.stream}
    shares: dict[int, list[Stream]] = defaultdict(list)
    is_whole: set[int] = set()
    combined = Manifest()
    for task, result in done:
        # A piece after one that was not read has a task to itself, and is left for the next run.
        if any(share.spans[0].start != reached[share.id] for share in result.streams):
            continue
        combined.parts += result.parts
        combined.issues += result.issues
        last = {piece.stream for piece in task.pieces if piece.is_last}
        for share in result.streams:
            reached[share.id] = share.length
            shares[share.id].append(share)
            is_whole |= last & {share.id}

    for plan in plans:
        found, stream = plan.found, plan.stream
        own = [] if stream is None or plan.is_copy else shares[stream.id]
        if stream and (spans := [share.spans[0] for share in own if share.length > share.spans[0].start]):
            stream = msgspec.structs.replace(
                stream,
                batch=0,
                head=found.head,
                spans=stream.spans + spans,
                records=stream.records + sum(share.records for share in own),
                modified_at=found.info.st_mtime,
                is_open_ended=own[-1].is_open_ended,
            )
            combined.streams.append(stream)
        elif stream and not own and not plan.is_copy:
            continue
        is_current = stream is None or plan.is_copy or stream.id in is_whole
        combined.cursors.append(
            Cursor(
                path=access.printable(found.path),
                kind=_KINDS.get(found.form, "ads"),
                stream=stream.id if stream and stream.spans else None,
                records=stream.records if stream else 0,
                signature=discover.signature(found.info) if is_current else (found.info.st_ino,),
            )
        )
    return combined
