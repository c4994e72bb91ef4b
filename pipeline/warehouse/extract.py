"""Parse the lake's records into the Arrow tables that models read as staged_<name>."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..config import Settings
from ..lake.manifest import Manifest, Part
from ..parsers import facts
from ..parsers.dags import facts as dag_facts
from ..parsers.facts import Staged
from ..parsers.matching import facts as match_facts
from . import bookkeeping
from .increments.dag_readings import DagReadings


def empty_tables(settings: Settings) -> Staged:
    """Every staged table, with no rows."""
    return (
        facts.empty_tables(facts.choices_of(settings))
        | bookkeeping.tables(Manifest())
        | {"matches": match_facts.SCHEMA.empty_table()}
        | {"recomputed_ids": pa.schema(dict.fromkeys(("cluster_id", "proc_id"), pa.int64())).empty_table()}
    )


@dataclass(frozen=True)
class Piece:
    """Row groups of a part. `streams` and `tables` narrow it to some streams, and to some of the staged tables."""

    part: Part
    groups: Sequence[int] | None = None
    streams: frozenset[int] | None = None
    tables: frozenset[str] | None = None


class Extractor:
    def __init__(self, root: Path, settings: Settings, state: Manifest) -> None:
        self.root, self._state, self._choices = root, state, facts.choices_of(settings)
        self._streams = {stream.id: stream for stream in state.streams}
        self._replaced = [stream.replaces for stream in state.streams if stream.replaces]
        self._history_replies = [stream.id for stream in state.streams if stream.form == "history_reply"]
        self._dag_readings = DagReadings(root, state)

    def readings_at(self, dag_paths: set[str], loaded_through: int) -> list[Piece]:
        """Where the readings of these DAGs that were loaded before are."""
        streams = frozenset(s.id for s in self._state.streams if s.form == "dagman" and s.current_path in dag_paths)
        pieces = []
        for part in self._state.parts if streams else ():
            if part.table == "dags" and part.batch <= loaded_through:
                file = pq.ParquetFile(self.root / part.file)
                held = (file.read_row_group(group, ["stream"])["stream"] for group in range(file.num_row_groups))
                groups = [group for group, own in enumerate(held) if streams.intersection(own.unique().to_pylist())]
                pieces += [Piece(part, groups, streams)] * bool(groups)
        return pieces

    def _ads(self, records: pa.Table) -> Staged:
        if self._replaced:
            records = records.filter(pc.invert(pc.is_in(records["stream"], pa.array(self._replaced))))
        if not records.num_rows:
            return {}
        return facts.of_ads(records, np.isin(records["stream"].to_numpy(), self._history_replies), self._choices)

    def by_row_group(self, piece: Piece) -> list[Piece]:
        groups = piece.groups or range(pq.read_metadata(self.root / piece.part.file).num_row_groups)
        return [replace(piece, groups=[group]) for group in groups]

    def read(self, piece: Piece) -> Staged:
        records = pq.ParquetFile(self.root / piece.part.file).read_row_groups(piece.groups, use_threads=False)
        if piece.streams:
            records = records.filter(pc.is_in(records["stream"], pa.array(piece.streams)))
        if self._state.set_aside_at:  # what was given up may have been the only list of some streams
            known = [id_ for id_ in records["stream"].unique().to_pylist() if id_ in self._streams]
            records = records.filter(pc.is_in(records["stream"], pa.array(known, pa.int64())))
        if piece.part.table == "events":
            return facts.of_events(records, self._choices)
        found = self._ads(records) if piece.part.table == "ads" else dag_facts.extract(self._dag_readings.of(records))
        return {name: table for name, table in found.items() if not piece.tables or name in piece.tables}
