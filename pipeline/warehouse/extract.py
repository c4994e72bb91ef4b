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
from ..parsers.ads.facts import Choices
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


@dataclass(frozen=True)
class RecordParser:
    """All that it takes to parse ads and events. It is small, since a Dask worker gets it with each piece."""

    root: Path
    choices: Choices
    replaced: np.ndarray  # streams of half-written dumps
    history_replies: np.ndarray
    known: np.ndarray | None  # if files were given up: all streams, since those may have had the only list of others

    def rows(self, piece: Piece) -> pa.Table:
        records = pq.ParquetFile(self.root / piece.part.file).read_row_groups(piece.groups, use_threads=False)
        if piece.streams:
            records = records.filter(pc.is_in(records["stream"], pa.array(piece.streams)))
        return records if self.known is None else records.filter(np.isin(records["stream"].to_numpy(), self.known))

    def parse(self, piece: Piece) -> Staged:
        records = self.rows(piece)
        if (is_replaced := np.isin(records["stream"].to_numpy(), self.replaced)).any():
            records = records.filter(~is_replaced)
        if not records.num_rows:
            return {}
        if piece.part.table == "events":
            return facts.of_events(records, self.choices)
        found = facts.of_ads(records, np.isin(records["stream"].to_numpy(), self.history_replies), self.choices)
        return {name: table for name, table in found.items() if not piece.tables or name in piece.tables}


class Extractor:
    def __init__(self, root: Path, settings: Settings, state: Manifest) -> None:
        self.root, self._state, self._dag_readings = root, state, DagReadings(root, state)
        self.records = RecordParser(
            root,
            facts.choices_of(settings),
            np.array([stream.replaces for stream in state.streams if stream.replaces], np.int64),
            np.array([stream.id for stream in state.streams if stream.form == "history_reply"], np.int64),
            np.array([stream.id for stream in state.streams], np.int64) if state.set_aside_at else None,
        )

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

    def by_row_group(self, piece: Piece) -> list[Piece]:
        groups = piece.groups or range(pq.read_metadata(self.root / piece.part.file).num_row_groups)
        return [replace(piece, groups=[group]) for group in groups]

    def read(self, piece: Piece) -> Staged:
        if piece.part.table == "dags":
            return dag_facts.extract(self._dag_readings.of(self.records.rows(piece)))
        return self.records.parse(piece)
