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
from ..parsers import ad_facts, dag_facts, event_facts
from ..parsers.dag_bundle import File
from ..parsers.text import Problem

Staged = dict[str, pa.Table]

_PROBLEMS = pa.schema([("stream", pa.int64()), ("position", pa.int64()), ("reason", pa.string())])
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
        "cursors": _table(news.cursors, **same(_TEXT, "path kind"), **same(_INT, "records")),
        "issues": _table(news.issues, **run, **same(_TEXT, "kind path reason"), **same(_INT, "position stream")),
        "checks": _table(news.checks, **run, **same(_TEXT, "source error"), **same(_FLAG, "is_configured")),
        "harvests": _table(
            news.runs,
            **run | same(_TEXT, "command"),
            **same(_REAL, "started_at ended_at") | same(_INT, "files ads events dags"),
        ),
    }


def _placed(table: pa.Table, records: pa.Table) -> pa.Table:
    return table.append_column("stream", records["stream"]).append_column("position", records["position"])


def _problems(problems: list[Problem], records: pa.Table) -> pa.Table:
    places = records.select(["stream", "position"]).take(pa.array([row for row, _ in problems], _INT))
    return places.append_column("reason", pa.array([reason for _, reason in problems], _TEXT))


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

    @property
    def _choices(self) -> ad_facts.Choices:
        attributes = self.settings.attributes
        labels = ("site", "machine_site", "desired_sites", "job_type", "workflow")
        promoted = {name: (column.type, column.attribute) for name, column in self.settings.columns.items()}
        return ad_facts.Choices({name: getattr(attributes, name) for name in labels}, promoted)

    def nothing(self) -> Staged:
        """Every staged table, with no rows."""
        records = pa.table({"stream": pa.array([], _INT), "position": pa.array([], _INT)})
        tables = ad_facts.empty(self._choices) | {"events": event_facts.SCHEMA.empty_table()}
        placed = {name: _placed(table, records) for name, table in tables.items()}
        return placed | dag_facts.tables([]) | {"problems": _PROBLEMS.empty_table()}

    def _ads(self, records: pa.Table) -> Staged:
        if self.replaced:
            records = records.filter(pc.invert(pc.is_in(records["stream"], pa.array(self.replaced))))
        if not records.num_rows:
            return {}
        is_history = np.isin(records["stream"].to_numpy(), self.history_replies)
        tables, problems = ad_facts.extract(records["text"].combine_chunks(), is_history, self._choices)
        places = records.select(["stream", "position"])
        staged = {kind: _placed(table, places.take(rows)) for kind, (rows, table) in tables.items()}
        return staged | {"problems": _problems(problems, records)}

    def _events(self, records: pa.Table) -> Staged:
        table, problems = event_facts.extract(records["text"].combine_chunks())
        return {"events": _placed(table, records), "problems": _problems(problems, records)}

    def _dags(self, records: pa.Table) -> Staged:
        rows = zip(*(records[name].to_pylist() for name in ("stream", *File._fields)), strict=True)
        runs = []
        for stream_id, own in itertools.groupby(rows, key=lambda row: row[0]):
            stream, files = self.streams[stream_id], [File(*row[1:]) for row in own]
            facts = dag_facts.extract(stream.path, files, *clock_of(stream, self.settings), stream.modified_at)
            runs.append((stream_id, stream.path, facts))
        return dag_facts.tables(runs)

    def row_groups(self, part: Part) -> list[tuple[Part, int]]:
        return [(part, group) for group in range(pq.read_metadata(self.root / part.file).num_row_groups)]

    def read(self, part: Part, group: int) -> Staged:
        records = pq.ParquetFile(self.root / part.file).read_row_group(group, use_threads=False)
        return {"ads": self._ads, "events": self._events, "dags": self._dags}[part.table](records)
