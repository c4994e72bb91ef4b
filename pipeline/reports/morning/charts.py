"""Prepare the data of the page's charts, which have a bar for each day.

The page draws them in HTML rather than as images, so that their text stays readable on a phone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from ..sections import Row

_DURATIONS = (2, 10, 30, 60, 240, 600, 1200, 1800, 3600, *(hours * 3600 for hours in (2, 4, 6, 8, 12, 16, 24, 48)))


@dataclass(frozen=True)
class Day:
    day: date
    values: list[float] | None  # one for each series; None on a day without data, which is not a day of zeros


@dataclass(frozen=True)
class Chart:
    days: list[Day]
    top: float  # the value at the top of the scale


def _round_up(value: float, is_seconds: bool) -> float:
    """The top of a scale: a round number, at least `value`, whose half is round too."""
    if is_seconds:
        return next((own for own in _DURATIONS if own >= value), math.ceil(value / (4 * 86400)) * 4 * 86400)
    power = 10 ** math.floor(math.log10(value)) if value > 0 else 1
    return next(step * power for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if step * power >= value)


def by_day(rows: Sequence[Row], series: Sequence[str], last_day: date | None, is_stacked: bool) -> Chart:
    """A chart of rows that have `day` and a column for each series.

    It has at least a week, and runs on to `last_day`, so that one can see when the data stopped.
    """
    values = {row["day"]: [float(row.get(name) or 0) for name in series] for row in rows}
    first, last = min(values), max(*values, last_day or date.min)
    first = min(first, last - timedelta(6))
    days = [first + timedelta(after) for after in range((last - first).days + 1)]
    highest = max(sum(own) if is_stacked else max(own) for own in values.values())
    return Chart([Day(day, values.get(day)) for day in days], _round_up(highest, series[0].endswith("_seconds")))


def spread(rows: Sequence[Row], label: str, amount: str) -> tuple[list[str], list[Row]]:
    """Pivot rows of (day, label, amount). Returns the labels, and a row for each day with a column for each label."""
    labels = list(dict.fromkeys(row[label] for row in rows))
    days: dict[date, Row] = {}
    for row in rows:
        # Columns are named by the label's position, since a label could itself be "day".
        days.setdefault(row["day"], {"day": row["day"]})[str(labels.index(row[label]))] = row[amount]
    return labels, list(days.values())
