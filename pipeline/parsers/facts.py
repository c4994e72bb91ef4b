"""Records, as the lake holds them, to the tables that a load reads. Each row keeps its record's place."""

from collections.abc import Callable

import msgspec
import numpy as np
import pyarrow as pa

from ..config import Settings
from .ads import facts as ad_facts
from .ads.columns import Ads
from .ads.facts import Choices
from .ads.fields import EXTRA, Field
from .ads.labels import is_stand_in
from .dags import facts as dag_facts
from .events import facts as event_facts
from .masks import Masks
from .scanner.lines import RecordLines
from .text import Problem

Staged = dict[str, pa.Table]  # tonight's rows; models read each table as staged_<name>


def choices_of(settings: Settings) -> Choices:
    chosen = msgspec.structs.asdict(settings.attributes)
    labels = {name: value for name, value in chosen.items() if name not in Masks._fields and value is not None}
    return Choices(labels, [Field(EXTRA + name, own.type, own.attribute, "") for name, own in settings.columns.items()])


def _placed(table: pa.Table, places: pa.Table) -> pa.Table:
    return table.append_column("stream", places["stream"]).append_column("position", places["position"])


def _problems(problems: list[Problem], places: pa.Table) -> pa.Table:
    reasons = pa.table({"reason": pa.array([problem.reason for problem in problems], pa.string())})
    return _placed(reasons, places.take(pa.array([problem.at for problem in problems], pa.int64())))


def _texts(records: pa.Table) -> pa.StringArray:
    column = records["text"]
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # combining always copies


def joined(pieces: list[Staged]) -> Staged:
    names = {name for piece in pieces for name in piece}
    return {name: pa.concat_tables(piece[name] for piece in pieces if name in piece) for name in names}


def _parse_isolating(records: pa.Table, parse: Callable[[slice], Staged], report_in: str, rows: range) -> Staged:
    """Parse the records. One that makes a parser raise is found by halving and reported, or it would stop every run."""
    try:
        return parse(slice(rows.start, rows.stop))
    except (ValueError, OverflowError, LookupError) as error:
        if len(rows) == 1:
            reason = f"unreadable record, kept in the lake only: {type(error).__name__}"
            return {report_in: _problems([Problem(rows.start, reason)], records.drop_columns("text"))}
    halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    return joined([_parse_isolating(records, parse, report_in, half) for half in halves])


def of_ads(records: pa.Table, is_history: np.ndarray, choices: Choices, lines: RecordLines | None = None) -> Staged:
    def parse(rows: slice) -> Staged:
        texts, places = _texts(records[rows]), records[rows].drop_columns("text")
        ads = Ads(texts, lines if len(texts) == len(records) else None)
        found = ad_facts.extract(ads, is_history[rows], choices)
        placed = {kind: _placed(table, places.take(found.rows[kind])) for kind, table in found.tables.items()}
        return placed | {"ad_problems": _problems(found.problems, places)}

    return _parse_isolating(records, parse, "ad_problems", range(len(records)))


def of_events(records: pa.Table, choices: Choices, lines: RecordLines | None = None) -> Staged:
    sites = {
        number: [name for name in choices.labels[label] if not is_stand_in(name)]
        for number, label in ((1, "machine_site"), (28, "site"))
    }

    def parse(rows: slice) -> Staged:
        texts, places = _texts(records[rows]), records[rows].drop_columns("text")
        table, problems = event_facts.extract(texts, sites, lines if len(texts) == len(records) else None)
        return {"events": _placed(table, places), "event_problems": _problems(problems, places)}

    return _parse_isolating(records, parse, "event_problems", range(len(records)))


def empty_tables(choices: Choices) -> Staged:
    """Every table that records can give, with no rows."""
    places = pa.schema([("stream", pa.int64()), ("position", pa.int64())]).empty_table()
    tables = ad_facts.empty(choices) | {"events": event_facts.SCHEMA.empty_table()}
    problems = dict.fromkeys(("ad_problems", "event_problems"), _problems([], places))
    return {name: _placed(table, places) for name, table in tables.items()} | problems | dag_facts.extract([])
