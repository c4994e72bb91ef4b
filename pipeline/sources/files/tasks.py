"""Divide the reading of logs and ad files into tasks of similar size, and carry those out."""

import os
import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import xxhash

from ...lake.manifest import Issue, Manifest, Span, Stream
from ...parsers import limits, recognise
from ...parsers.formats import FORMATS, Format
from ..chunks import Destination, Sink, read_chunks
from . import access, discover
from .cursors import Plan
from .discover import Found

PIECE_BYTES = 50 * limits.MIB  # a task's share of a large file, or of many small ones
_SETTLED_SECONDS = 3600  # a log that has not changed for this long is no longer being written


@dataclass(frozen=True)
class Piece:
    """A range of bytes of one file."""

    found: Found
    stream: int
    skipped_bytes: int  # a global EventLog's header, which is left out of the digest
    start: int
    end: int | None  # None: to the end of a packed file
    is_last: bool


def _unfinished_issue(found: Found, form: Format, rest: bytes, ending: bytes | None) -> tuple[str, str] | None:
    """The code and the reason of an issue about the bytes after a file's last finished record."""
    if not form.needs_end:
        is_cut = ending is not None and not rest.endswith(b"\n")
        reason = "unfinished last line: its ad was read, but that value may be cut short"
        return ("line_unfinished", reason) if is_cut else None
    # A log that is still being written often ends inside a record, and that is no problem.
    is_settled = found.is_packed or not form.is_log or discover.is_rotation(found.path)
    is_settled |= time.time() - found.info.st_mtime > _SETTLED_SECONDS
    if ending is None and is_settled and form.begun.search(rest.replace(b"\0", b"")):
        return "record_unfinished", "unfinished last record: the file ends inside it, so it was not read"
    return None


@dataclass(frozen=True)
class ReadFiles:
    """A task that reads pieces of files of one format. The streams in its result hold only what it read itself."""

    to: Destination
    form: str
    pieces: list[Piece]
    asks_a_daemon = False

    @property
    def name(self) -> str:
        more = f" and {len(self.pieces) - 1} more" if len(self.pieces) > 1 else ""
        return access.printable(os.path.basename(self.pieces[0].found.path)) + more

    def _read(self, piece: Piece, sink: Sink, result: Manifest) -> None:
        found, hasher, end, oversized = piece.found, xxhash.xxh3_64(), piece.start, 0
        share = Stream(id=piece.stream, path="", form=self.form, modified_at=found.info.st_mtime)
        form, issue = FORMATS[self.form], partial(Issue, path=access.printable(found.path))
        try:
            with access.open_regular(found.path, found.owner) as opened:
                if discover.signature(opened.info) != discover.signature(found.info):
                    head = discover.head_of(opened.file.read(min(recognise.HEAD_BYTES, found.info.st_size)))
                    if opened.info.st_ino != found.info.st_ino or head != found.head or found.is_packed:
                        return  # rotated since the search; the next run finds it under its new name
                opened.file.seek(piece.start)
                for chunk in read_chunks(opened.read_up_to, form, piece.start, piece.end):
                    oversized = oversized + len(chunk.data) if chunk.is_oversized else 0
                    opened.check_unpacked(chunk.position, oversized)
                    data, skipped = chunk.data, max(piece.skipped_bytes - chunk.position, 0)
                    if chunk.is_unfinished:
                        ending = form.closing(data) if piece.is_last else None
                        if piece.is_last and (cut := _unfinished_issue(found, form, data, ending)):
                            place = partial(issue, stream=piece.stream, position=chunk.position)
                            result.issues.append(place(code=cut[0], reason=cut[1]))
                        if ending is None:
                            break
                        share.is_open_ended = form.table == "ads"
                        chunk = replace(chunk, data=data + ending)
                    hasher.update(memoryview(data)[skipped:])
                    end = chunk.position + len(data)
                    sink.add(piece.stream, found.path, chunk)
        except access.READ_ERRORS as error:
            if getattr(error, "errno", None) in access.DISK_FULL:
                raise
            reason = f"not read to its end: {access.explain(error)}"
            result.issues.append(issue(code="file_unreadable", position=end, reason=reason, account=found.owner))
            if isinstance(error, OSError) and error.errno and end == piece.start:
                return
        share.spans = [Span(piece.start, end, hasher.hexdigest())]
        result.streams.append(share)

    def __call__(self) -> Manifest:
        result, sink = Manifest(), Sink(self.to, FORMATS[self.form])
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
    edges, form = [stream.length], FORMATS[stream.form]
    if size and size - stream.length > PIECE_BYTES and not form.spans:
        try:
            with access.open_regular(found.path, found.owner) as opened:
                for near in range(stream.length + PIECE_BYTES, size - PIECE_BYTES // 8, PIECE_BYTES):
                    opened.file.seek(near)
                    if first := form.first_end(opened.file.read(min(PIECE_BYTES // 8, limits.MIB))):
                        edges.append(near + first)
        except access.READ_ERRORS:
            pass  # the task meets the same error, and reports it
    skipped = found.header_bytes if stream.is_global else 0
    return [Piece(found, stream.id, skipped, start or 0, end, end == size) for start, end in pairwise([*edges, size])]


def divide(plans: list[Plan], to: Destination) -> list[ReadFiles]:
    """A task for each piece of a large file. Small files of one format share tasks."""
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
    # Logs can be loaded while the rest is being read, and their ads are best loaded before their events.
    return sorted(made, key=lambda task: (not FORMATS[task.form].is_log, FORMATS[task.form].table))
