"""Put the readings of DAG runs together from the lake. A reading may hold only what was added since the one before."""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...errors import Failure
from ...lake import parts, retired
from ...lake.manifest import Manifest, Part, Stream
from ...parsers.dags import facts, pieces
from ...parsers.dags.files import File

_JOINED_BYTES = 64 << 20  # about this much earlier text is in memory at once

_Rows = dict[int, list[File]]  # by stream


def _by_stream(records: pa.Table) -> _Rows:
    rows = zip(*(records[name].to_pylist() for name in ("stream", *File._fields)), strict=True)
    return {id_: [File(*row[1:]) for row in own] for id_, own in itertools.groupby(rows, key=lambda row: row[0])}


class DagReadings:
    def __init__(self, root: Path, state: Manifest) -> None:
        self._root, self._state = root, state
        self._streams = {stream.id: stream for stream in state.streams}
        self._next = {stream.continues: stream for stream in state.streams if stream.continues}
        self._coverage: dict[int, facts.Coverage] = {}
        self._sound: set[str] = set()

    @cached_property
    def _with_retired(self) -> dict[int, Stream]:
        paths = {own.current_path for own in self._next.values() if own.continues not in self._streams}
        return {stream.id: stream for stream in retired.recall(self._root, self._state, dags=paths).streams}

    @cached_property
    def _row_groups(self) -> list[tuple[Part, int | None, int, int]]:
        """Each with its lowest and highest stream. A file that cannot be opened is listed without a row group."""
        found: list[tuple[Part, int | None, int, int]] = []
        for part in (part for part in self._state.parts if part.table == "dags"):
            try:
                file = pq.read_metadata(self._root / part.file)
            except (OSError, pa.ArrowException):
                found.append((part, None, 0, 0))
                continue
            for group in range(file.num_row_groups):
                ids = file.row_group(group).column(file.schema.names.index("stream")).statistics
                found.append((part, group, ids.min, ids.max) if ids else (part, group, 0, 1 << 62))
        return found

    def _before(self, stream: Stream) -> Iterator[int]:
        """The readings that this one builds on, latest first."""
        while stream.continues and (earlier := self._with_retired.get(stream.continues)):
            yield (stream := earlier).id

    def _last(self, stream: Stream) -> Stream:
        while stream.id in self._next:
            stream = self._next[stream.id]
        return stream

    def _stored(self, ids: set[int]) -> _Rows:
        found, wanted = _Rows(), sorted(ids)
        for part, group, lowest, highest in self._row_groups if wanted else ():
            if group is None or bisect.bisect_left(wanted, lowest) == bisect.bisect_right(wanted, highest):
                continue
            if part.file not in self._sound and parts.is_damaged(self._root, part):
                raise Failure(parts.damage_report(self._root, part))
            self._sound.add(part.file)
            records = pq.ParquetFile(self._root / part.file).read_row_group(group, use_threads=False)
            is_wanted = pc.is_in(records["stream"], pa.array(wanted))
            found |= _by_stream(records.filter(pc.and_(is_wanted, pc.is_in(records["role"], pa.array(pieces.ROLES)))))
        if ids - found.keys() and (damaged := [part for part, group, *_ in self._row_groups if group is None]):
            raise Failure(parts.damage_report(self._root, damaged[0]))
        return found

    def _reading(self, stream: Stream, rows: _Rows, later: facts.Coverage | None = None) -> facts.Reading:
        own = rows.get(stream.id, [])
        files = pieces.join(own, (rows.get(id_, []) for id_ in self._before(stream)))
        prefix = f"{stream.machine}:" if stream.machine else ""
        paths = [path.removeprefix(prefix) for path in (stream.path, *stream.moved_to)]
        return facts.Reading(stream.id, paths, files or pieces.without_large_files(own), stream.machine, later)

    def _in_turns(self, streams: Iterable[Stream], known: _Rows) -> Iterator[tuple[Stream, _Rows]]:
        """Each stream, with its rows and those of the readings before it. These are fetched for many at once."""
        turns, lengths = [list[Stream]()], dict[int, int]()
        for stream in streams:
            if sum(lengths.values()) > _JOINED_BYTES:
                turns.append([])
                lengths.clear()
            turns[-1].append(stream)
            if stream.continues:
                lengths[self._last(stream).id] = sum(span.end for span in stream.spans[:-1])
        for turn in turns:
            needed = {id_ for stream in turn for id_ in (stream.id, *self._before(stream))}
            rows = known | self._stored(needed - known.keys())
            yield from ((stream, rows) for stream in turn)

    def of(self, records: pa.Table) -> Iterator[facts.Reading]:
        """The readings that these records of the lake hold."""
        known = _by_stream(records)
        streams = [self._streams[id_] for id_ in known]
        last = {own.id: self._last(own) for own in streams if own.id in self._next}
        unknown = {own.id: own for own in last.values() if own.id not in self._coverage}
        for stream, rows in self._in_turns(unknown.values(), known):
            self._coverage[stream.id] = facts.coverage(self._reading(stream, rows))
        for stream, rows in self._in_turns(streams, known):
            latest = last.get(stream.id)
            is_at_same_path = latest and latest.current_path == stream.current_path
            yield self._reading(stream, rows, self._coverage[latest.id] if latest and is_at_same_path else None)
