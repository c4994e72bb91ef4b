"""Records, as the lake holds them, to the tables that a load reads. Each row keeps its record's place."""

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


def of_ads(
    records: pa.Table, is_history: np.ndarray, choices: Choices, lines: tuple[AdLines, np.ndarray] | None = None
) -> Staged:
    places = records.drop_columns("text")
    tables, problems = ad_facts.extract(Ads(records["text"].combine_chunks(), lines), is_history, choices)
    return {kind: _placed(table, places.take(rows)) for kind, (rows, table) in tables.items()} | _problems(
        problems, places
    )


def of_events(records: pa.Table) -> Staged:
    places = records.drop_columns("text")
    table, problems = event_facts.extract(records["text"].combine_chunks())
    return {"events": _placed(table, places)} | _problems(problems, places)


def nothing(choices: Choices) -> Staged:
    """Every table that ads and events can give, with no rows."""
    places = pa.schema([("stream", pa.int64()), ("position", pa.int64())]).empty_table()
    tables = ad_facts.empty(choices) | {"events": event_facts.SCHEMA.empty_table()}
    return {name: _placed(table, places) for name, table in tables.items()} | _problems([], places)
