"""Notice that a DAG run has moved, so that it stays one run.

A run has moved when its dagman.out is gone from its place, and one elsewhere begins with every byte that was read from
it. While the original is still there, the other is a copy, and a run of its own.
"""

import os
from collections import defaultdict
from collections.abc import Hashable

import msgspec

from ...lake import migrations
from ...lake.manifest import Cursor, Stream
from ..files.cursors import holds
from ..harvest import Harvest


def _is_same_file(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)


class _KnownPaths:
    """Every path at which a dagman.out was read, and what it held when it last was."""

    def __init__(self, streams: dict[int, Stream], earlier: list[Cursor], tonight: list[Cursor]) -> None:
        read = [cursor for cursor in (*earlier, *tonight) if cursor.kind == "dag" and cursor.records]
        self._streams = streams
        self._of_stream = {cursor.stream: cursor for cursor in read}
        self._alike: dict[Hashable, list[Cursor]] = defaultdict(list)
        for cursor in {cursor.path: cursor for cursor in read if cursor.stream in streams}.values():
            for key in (streams[cursor.stream or 0].head or None, migrations.dagman_out_identity(cursor)):
                self._alike[key].append(cursor)

    def _candidates(self, stream: Stream) -> list[Cursor]:
        """The cursors of all dagman.out files that may be this run's."""
        if stream.head:
            return self._alike[stream.head]
        cursor = self._of_stream.get(stream.id)
        return self._alike[migrations.dagman_out_identity(cursor)] if cursor else []

    def _dag_path(self, cursor: Cursor) -> str:
        return self._streams[cursor.stream or 0].path

    def new_path(self, stream: Stream) -> str | None:
        """The path to which the run's DAG file has moved, if it has."""
        alike = self._candidates(stream)
        others = [cursor for cursor in alike if self._dag_path(cursor) != stream.current_path]
        if not others:
            return None
        here = [c.path for c in alike if self._dag_path(c) == stream.current_path and os.path.exists(c.path)]
        for cursor in sorted(others, key=lambda cursor: -(cursor.stream or 0)):
            if here:  # the original is still there, so only a link to the very same file counts as a move
                has_moved = (cursor.stream or 0) > stream.id and _is_same_file(here[0], cursor.path)
            elif stream.spans:
                has_moved = holds(cursor.path, cursor.owner, stream.spans[-1:])
            else:
                has_moved = os.path.exists(cursor.path)
            if has_moved:
                return self._dag_path(cursor)
        return None


def _recall(harvest: Harvest) -> None:
    """A run that was read tonight may have left its first place so long ago that its readings there are retired."""
    heads = {stream.head for stream in harvest.batch.streams if stream.form == "dagman"} - {""}
    harvest.recall(heads)
    harvest.recall(dags={stream.current_path for stream in harvest.state.streams if stream.head in heads})


def find(harvest: Harvest) -> list[Stream]:
    """The streams of the runs that have moved, each with its new path. A run has a stream for each time it was read."""
    _recall(harvest)
    state, batch = harvest.state, harvest.batch
    streams = {own.id: own for own in (*state.streams, *batch.streams) if own.form == "dagman" and not own.origin}
    known_paths = _KnownPaths(streams, state.cursors, batch.cursors)
    at_path: dict[str, list[Stream]] = defaultdict(list)
    for stream in sorted(streams.values(), key=lambda stream: stream.id):
        at_path[stream.current_path].append(stream)

    moved = []
    for readings in at_path.values():
        # Several runs may have used one path in turn. A run that moves takes along its own streams, and the earlier
        # ones that no other run has taken.
        last_of_run, first = {stream.head: at for at, stream in enumerate(readings)}, 0
        for last in sorted(last_of_run.values()):
            if path := known_paths.new_path(readings[last]):
                own, first = readings[first : last + 1], last + 1
                moved += [msgspec.structs.replace(old, batch=0, moved_to=(*old.moved_to, path)) for old in own]
    return moved
