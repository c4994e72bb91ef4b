"""Parse the lake's manifests and records into the Arrow tables that models read as staged_<name>."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..config import Settings
from ..lake.manifest import LASTING, Manifest, Part
from ..parsers import facts
from ..parsers.dags import facts as dag_facts
from ..parsers.dags.files import File
from ..parsers.facts import Staged
from ..parsers.matching import facts as match_facts

_TEXT, _INT, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def _table(entries: Sequence[object], **columns: pa.DataType) -> pa.Table:
    return pa.table({name: pa.array([getattr(one, name) for one in entries], kind) for name, kind in columns.items()})


def moved_dags(news: Manifest) -> set[str]:
    """Both ends of each move. The DAGs at these paths are forgotten, and all of their readings are loaded again."""
    return {path for stream in news.streams if stream.moved_to for path in (stream.path, *stream.moved_to)}


def bookkeeping(news: Manifest) -> Staged:
    issues = [issue for issue in news.issues if not issue.is_early]
    spans = [{"stream": own.id, "start": span.start, "batch": span.batch} for own in news.streams for span in own.spans]
    return {
        "streams": _table(
            news.streams, id=_INT, path=_TEXT, form=_TEXT, schedd=_TEXT, head=_TEXT, records=_INT, replaces=_INT,
            modified_at=_REAL, is_global=_FLAG, timezone=_TEXT, year=pa.int32(), length=_INT, batch=_INT,
        ),
        "cursors": _table(news.cursors, batch=_INT, path=_TEXT, kind=_TEXT, records=_INT),
        "spans": pa.Table.from_pylist(spans, pa.schema(dict.fromkeys(("stream", "start", "batch"), _INT))),
        "issues": _table(
            issues, batch=_INT, kind=_TEXT, code=_TEXT, path=_TEXT, reason=_TEXT, position=_INT, stream=_INT,
        ).append_column("is_lasting", pa.array([issue.code in LASTING for issue in issues], _FLAG)),
        "resolutions": _table(news.resolutions, batch=_INT, code=_TEXT, path=_TEXT, position=_INT),
        "checks": _table(news.checks, batch=_INT, source=_TEXT, is_configured=_FLAG, error=_TEXT),
        "harvests": _table(
            news.runs, batch=_INT, command=_TEXT, started_at=_REAL, ended_at=_REAL, files=_INT, ads=_INT, events=_INT,
            dags=_INT,
        ),
        "moved_dags": pa.table({"dag_path": pa.array(sorted(moved_dags(news)), _TEXT)}),
    }  # fmt: skip


def nothing(settings: Settings) -> Staged:
    """Every staged table, with no rows."""
    return (
        facts.nothing(facts.choices_of(settings))
        | bookkeeping(Manifest())
        | {"matches": match_facts.SCHEMA.empty_table()}
    )


@dataclass(frozen=True)
class Piece:
    """Row groups of a part, and of some streams only if `streams` is given."""

    part: Part
    groups: Sequence[int] | None = None
    streams: frozenset[int] | None = None


class Extractor:
    def __init__(self, root: Path, settings: Settings, state: Manifest) -> None:
        self.root, self._state, self._choices = root, state, facts.choices_of(settings)
        self._streams = {stream.id: stream for stream in state.streams}
        self._replaced = [stream.replaces for stream in state.streams if stream.replaces]
        self._history_replies = [stream.id for stream in state.streams if stream.form == "history_reply"]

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

    def _dags(self, records: pa.Table) -> Staged:
        rows = zip(*(records[name].to_pylist() for name in ("stream", *File._fields)), strict=True)
        own_files = ((self._streams[id_], own) for id_, own in itertools.groupby(rows, key=lambda row: row[0]))
        return dag_facts.extract(
            dag_facts.Reading(stream.id, (stream.path, *stream.moved_to), [File(*row[1:]) for row in own])
            for stream, own in own_files
        )

    def by_row_group(self, piece: Piece) -> list[Piece]:
        groups = piece.groups or range(pq.read_metadata(self.root / piece.part.file).num_row_groups)
        return [replace(piece, groups=[group]) for group in groups]

    def read(self, piece: Piece) -> Staged:
        records = pq.ParquetFile(self.root / piece.part.file).read_row_groups(piece.groups, use_threads=False)
        if piece.streams:
            records = records.filter(pc.is_in(records["stream"], pa.array(piece.streams)))
        if piece.part.table == "events":
            return facts.of_events(records, self._choices)
        return self._ads(records) if piece.part.table == "ads" else self._dags(records)
