"""Records, as the lake holds them, to the tables that a load reads. Each row keeps its record's place."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from . import ad_facts, event_facts
from .ad_columns import Ads
from .ad_facts import Choices
from .ad_lines import AdLines
from .text import Problem

Staged = dict[str, pa.Table]


def _placed(table: pa.Table, places: pa.Table) -> pa.Table:
    return table.append_column("stream", places["stream"]).append_column("position", places["position"])


def _problems(problems: list[Problem], places: pa.Table) -> Staged:
    reasons = pa.table({"reason": pa.array([reason for _, reason in problems], pa.string())})
    return {"problems": _placed(reasons, places.take(pa.array([row for row, _ in problems], pa.int64())))}


def _texts(records: pa.Table) -> pa.StringArray:
    column = records["text"]
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # which would copy


def joined(pieces: list[Staged]) -> Staged:
    names = {name for piece in pieces for name in piece}
    return {name: pa.concat_tables(piece[name] for piece in pieces if name in piece) for name in names}


def _apart(records: pa.Table, parse: Callable[[slice], Staged], start: int, end: int) -> Staged:
    """A record that a parser cannot cope with must not stop every night from now on, so halve until it is alone."""
    try:
        return parse(slice(start, end))
    except (ValueError, OverflowError, LookupError) as error:
        if end - start == 1:
            reason = f"unreadable record, kept in the lake only: {type(error).__name__}"
            return _problems([(start, reason)], records.drop_columns("text"))
    middle = (start + end) // 2
    return joined([_apart(records, parse, start, middle), _apart(records, parse, middle, end)])


def of_ads(
    records: pa.Table, is_history: np.ndarray, choices: Choices, lines: tuple[AdLines, np.ndarray] | None = None
) -> Staged:
    def parse(rows: slice) -> Staged:
        texts, places = _texts(records[rows]), records[rows].drop_columns("text")
        ads = Ads(texts, lines if len(texts) == len(records) else None)
        tables, problems = ad_facts.extract(ads, is_history[rows], choices)
        placed = {kind: _placed(table, places.take(own)) for kind, (own, table) in tables.items()}
        return placed | _problems(problems, places)

    return _apart(records, parse, 0, len(records))


def of_events(records: pa.Table) -> Staged:
    def parse(rows: slice) -> Staged:
        places = records[rows].drop_columns("text")
        table, problems = event_facts.extract(_texts(records[rows]))
        return {"events": _placed(table, places)} | _problems(problems, places)

    return _apart(records, parse, 0, len(records))


def nothing(choices: Choices) -> Staged:
    """Every table that ads and events can give, with no rows."""
    places = pa.schema([("stream", pa.int64()), ("position", pa.int64())]).empty_table()
    tables = ad_facts.empty(choices) | {"events": event_facts.SCHEMA.empty_table()}
    return {name: _placed(table, places) for name, table in tables.items()} | _problems([], places)
