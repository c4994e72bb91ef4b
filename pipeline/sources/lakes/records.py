"""Copy records from another lake's Parquet files into ours, under our streams and with our masks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...lake import upkeep
from ...lake.manifest import Manifest, Part, Table
from ...lake.parts import PartWriter
from ...parsers import limits
from ..chunks import Destination
from .other import waits
from .streams import Pairs

_TASK_BYTES = 50 * limits.MIB  # of text
_ROW_GROUP_BYTES = 8 * limits.MIB
_EVENT_PLACE = re.compile(r"(\d+):(\d+)")  # how the output of a job that was found from its log names the job


@dataclass(frozen=True)
class CopyRecords:
    """A task that copies the new records of some files of one table."""

    to: Destination
    name: str
    table: Table
    files: list[Path]
    ids: Mapping[int, int]  # as in Pairs
    starts: Mapping[int, int]
    asks_a_daemon = False

    def _with_our_stream(self, execution: str | None) -> str | None:
        place = _EVENT_PLACE.fullmatch(execution or "")
        return f"{self.ids.get(int(place[1]), 0)}:{place[2]}" if place else execution

    def _new_records(self, path: Path) -> Iterator[pa.Table]:
        theirs, starts = (pa.array(own, pa.int64()) for own in (self.starts.keys(), self.starts.values()))
        ours, file = pa.array([self.ids[id_] for id_ in self.starts], pa.int64()), pq.ParquetFile(path)
        for group in range(file.num_row_groups):
            places = file.read_row_group(group, ["stream", "position"])
            at = pc.index_in(places["stream"], theirs)
            is_new = pc.greater_equal(places["position"], starts.take(at))
            if pc.any(is_new).as_py():
                yield file.read_row_group(group).set_column(0, "stream", ours.take(at)).filter(is_new)

    def _as_ours(self, records: pa.Table) -> pa.Table:
        columns = {"text": upkeep.masked(self.table, records["text"].combine_chunks(), self.to.masks)}
        if self.table == "dags":
            named = zip(records["execution"].to_pylist(), records["node"].to_pylist(), strict=True)
            executions = [own if node else self._with_our_stream(own) for own, node in named]
            columns["execution"] = pa.array(executions, pa.string())
        return pa.table({name: columns.get(name, records[name]) for name in records.column_names})

    def __call__(self) -> Manifest:
        writer, waiting = PartWriter(self.to.root, self.table, self.to.writer), list[pa.Table]()
        for path in self.files:
            try:
                found = list(self._new_records(path))
            except OSError:  # its own machine has merged it into another file since it was checked
                raise waits(f"{path.name} has gone") from None
            # Row groups are joined but never divided, since a reading of a DAG must lie within one.
            for records in found:
                waiting.append(records)
                if sum(own.nbytes for own in waiting) > _ROW_GROUP_BYTES:
                    writer.write(self._as_ours(pa.concat_tables(waiting)))
                    waiting = []
        if waiting:
            writer.write(self._as_ours(pa.concat_tables(waiting)))
        return Manifest(writer.close())


def divide(root: Path, needed: list[Part], pairs: Pairs, to: Destination) -> list[CopyRecords]:
    """Small files of one table share a task."""
    tasks: list[CopyRecords] = []
    load = 0
    for part in sorted(needed, key=lambda part: part.table):
        if not tasks or tasks[-1].table != part.table or load + part.text_bytes > _TASK_BYTES:
            tasks.append(CopyRecords(to, str(root), part.table, [], pairs.ids, pairs.starts))
            load = 0
        tasks[-1].files.append(root / part.file)
        load += part.text_bytes
    return tasks
