"""Parse the lake's records into the Arrow tables that the load's SQL reads as staged_<name>."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..config import Settings
from ..lake.manifest import Manifest, Part, Stream
from ..parsers import dag_facts, facts
from ..parsers.ad_facts import Choices
from ..parsers.dag_bundle import File
from ..parsers.facts import Staged

_TEXT, _INT, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def clock_of(stream: Stream, settings: Settings) -> tuple[str, int | None]:
    """A zone given when the stream was read holds until the settings say something new about its path."""
    zone, year = settings.clock(stream.path)
    return zone if zone and zone != stream.configured_timezone else stream.timezone, year or stream.year


def _table(entries: list, **columns: tuple[str, pa.DataType]) -> pa.Table:
    return pa.table(
        {name: pa.array([getattr(entry, field) for entry in entries], kind) for name, (field, kind) in columns.items()}
    )


def bookkeeping(news: Manifest, settings: Settings) -> Staged:
    def same(kind: pa.DataType, names: str) -> dict[str, tuple[str, pa.DataType]]:
        return {name: (name, kind) for name in names.split()}

    run = {"run": ("batch", _INT)}
    streams = _table(
        news.streams,
        stream=("id", _INT),
        **same(_TEXT, "path form schedd head") | same(_INT, "records replaces"),
        **same(_REAL, "modified_at") | same(_FLAG, "is_global"),
    )
    clocks = [clock_of(stream, settings) for stream in news.streams]
    streams = streams.append_column("timezone", pa.array([zone for zone, _ in clocks], _TEXT))
    return {
        "streams": streams.append_column("first_year", pa.array([year for _, year in clocks], _INT)),
        "cursors": _table(news.cursors, **run, **same(_TEXT, "path kind"), **same(_INT, "records")),
        "issues": _table(news.issues, **run, **same(_TEXT, "kind path reason"), **same(_INT, "position stream")),
        "checks": _table(news.checks, **run, **same(_TEXT, "source error"), **same(_FLAG, "is_configured")),
        "harvests": _table(
            news.runs,
            **run | same(_TEXT, "command"),
            **same(_REAL, "started_at ended_at") | same(_INT, "files ads events dags"),
        ),
    }


@dataclass(frozen=True)
class Extractor:
    root: Path
    settings: Settings
    streams: dict[int, Stream]
    replaced: list[int]
    history_replies: list[int]

    @classmethod
    def of(cls, root: Path, settings: Settings, state: Manifest) -> "Extractor":
        return cls(
            root,
            settings,
            {stream.id: stream for stream in state.streams},
            [stream.replaces for stream in state.streams if stream.replaces],
            [stream.id for stream in state.streams if stream.form == "history_reply"],
        )

    def nothing(self) -> Staged:
        """Every staged table, with no rows."""
        return facts.nothing(Choices(*self.settings.choices())) | dag_facts.tables([])

    def _ads(self, records: pa.Table) -> Staged:
        if self.replaced:
            records = records.filter(pc.invert(pc.is_in(records["stream"], pa.array(self.replaced))))
        if not records.num_rows:
            return {}
        is_history = np.isin(records["stream"].to_numpy(), self.history_replies)
        return facts.of_ads(records, is_history, Choices(*self.settings.choices()))

    def _dags(self, records: pa.Table) -> Staged:
        rows = zip(*(records[name].to_pylist() for name in ("stream", *File._fields)), strict=True)
        runs = []
        for stream_id, own in itertools.groupby(rows, key=lambda row: row[0]):
            stream, files = self.streams[stream_id], [File(*row[1:]) for row in own]
            found = dag_facts.extract(stream.path, files, *clock_of(stream, self.settings), stream.modified_at)
            runs.append((stream_id, stream.path, found))
        return dag_facts.tables(runs)

    def row_groups(self, part: Part) -> list[tuple[Part, int]]:
        return [(part, group) for group in range(pq.read_metadata(self.root / part.file).num_row_groups)]

    def read(self, part: Part, group: int) -> Staged:
        records = pq.ParquetFile(self.root / part.file).read_row_group(group, use_threads=False)
        return {"ads": self._ads, "events": facts.of_events, "dags": self._dags}[part.table](records)
