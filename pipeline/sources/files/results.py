"""Combine the results of the tasks that read files. A stream grows only by pieces that follow on without a gap."""

from msgspec.structs import replace

from ...lake.manifest import Cursor, Manifest, Stream
from ...parsers import limits
from ...parsers.formats import FORMATS
from . import access, discover
from .cursors import Plan
from .tasks import ReadFiles

INSTALMENT_BYTES = 200 * limits.MIB  # of text


class Results:
    def __init__(self, plans: list[Plan]) -> None:
        self._plans = plans
        self._to_extend = {plan.stream.id: plan for plan in plans if plan.stream and not plan.is_copy}
        self._grown: dict[int, Stream] = {}
        self._opened: set[int] = set()
        self._whole: set[int] = set()
        self._all, self._uncommitted = Manifest(), Manifest()

    def _stream(self, id_: int) -> Stream:
        stream = self._grown.get(id_) or self._to_extend[id_].stream
        assert stream
        return stream

    def add(self, task: ReadFiles, result: Manifest) -> None:
        """Take in a task's result. Results must come in the order of the tasks."""
        # If an earlier piece of the file was not read, this one is left for the next run. Its task read nothing else.
        if any(share.spans[0].start != self._stream(share.id).length for share in result.streams):
            return
        last = {piece.stream for piece in task.pieces if piece.is_last}
        for share in result.streams:
            stream, found = self._stream(share.id), self._to_extend[share.id].found
            self._opened.add(share.id)
            self._whole |= last & {share.id}
            if share.length > stream.length:
                self._grown[share.id] = replace(
                    stream,
                    batch=0,
                    head=found.head,
                    spans=stream.spans + share.spans,
                    records=stream.records + share.records,
                    modified_at=found.info.st_mtime,
                    is_open_ended=share.is_open_ended,
                )
                self._uncommitted.streams.append(self._grown[share.id])
        for manifest in (self._all, self._uncommitted):
            manifest.add(Manifest(result.parts, issues=result.issues))

    def instalment(self) -> Manifest | None:
        """What has been added since the last instalment, if that is now enough to be worth a commit."""
        if sum(part.text_bytes for part in self._uncommitted.parts) < INSTALMENT_BYTES:
            return None
        share, self._uncommitted = self._uncommitted, Manifest()
        return share

    def whole(self) -> Manifest:
        """Everything that was added, and a cursor for each file."""
        errors = {issue.path: issue.reason for issue in self._all.issues if issue.code == "file_unreadable"}
        cursors = []
        for plan in self._plans:
            found, stream = plan.found, plan.stream
            if stream and not plan.is_copy:
                if stream.id not in self._opened:
                    continue
                stream = self._stream(stream.id)
            is_current = not found.head if stream is None else plan.is_copy or stream.id in self._whole
            cursors.append(
                Cursor(
                    path=access.printable(found.path),
                    kind=FORMATS[found.form or "events"].kind,
                    stream=stream.id if stream and stream.spans else None,
                    records=stream.records if stream else 0,
                    signature=discover.signature(found.info) if is_current else (found.info.st_ino,),
                    error=errors.get(access.printable(found.path)),
                )
            )
        return replace(self._all, streams=list(self._grown.values()), cursors=cursors)
