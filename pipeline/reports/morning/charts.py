"""Prepare the data of the page's charts, which have a bar for each day.

The page draws them in HTML rather than as images, so that their text stays readable on a phone.
"""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from ..sections import Row

_DURATIONS = (2, 10, 30, 60, 240, 600, 1200, 1800, 3600, *(hours * 3600 for hours in (2, 4, 6, 8, 12, 16, 24, 48)))


@dataclass(frozen=True)
class Mark:
    """Of a day with incidents."""

    is_urgent: bool  # whether any of them was
    incidents: list[str]
    is_dated: bool  # whether the day's number is written under it


@dataclass(frozen=True)
class Calendar:
    """The days of all the charts, so that a day is at the same place in each."""

    days: list[date]
    covered: Set[date]  # those on which any job that ran or ended would be known
    marks: dict[date, Mark]


@dataclass(frozen=True)
class Day:
    day: date
    values: list[float] | None  # one for each series; empty on a day of nothing, and None on a day without data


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


def _marks(days: Sequence[date], incidents: Sequence[Row]) -> dict[date, Mark]:
    """An incident marks each day from its beginning to its end, or to the last day if it has not ended."""
    marks: dict[date, Mark] = {}
    for day in days:
        own = [row for row in incidents if row["began"].date() <= day <= (row["ended"] or datetime.max).date()]
        if own:
            before = marks.get(day - timedelta(1))
            begins = before is None or any(row["began"].date() == day for row in own)
            # On a phone, the numbers of two neighbouring days would overlap.
            is_dated = begins and not (before and before.is_dated)
            marks[day] = Mark(any(row["is_urgent"] for row in own), [row["what"] for row in own], is_dated)
    return marks


def calendar_of(earliest: date, last: date, known: Set[date], covered: Set[date], incidents: Sequence[Row]) -> Calendar:
    """It begins with the first `known` day, or a week before its end if that is sooner, but never before `earliest`.

    It runs on to `last`, so that one can see when a chart's data stopped.
    """
    last = max([last, *known])
    first = min([max(earliest, last - timedelta(6)), last, *known])
    days = [first + timedelta(after) for after in range((last - first).days + 1)]
    return Calendar(days, covered, _marks(days, incidents))


def by_day(rows: Sequence[Row], series: Sequence[str], calendar: Calendar, is_stacked: bool, is_of_jobs: bool) -> Chart:
    """A chart of rows that have `day` and a column for each series. Only a chart of jobs has days of nothing."""
    values = {row["day"]: [float(row.get(name) or 0) for name in series] for row in rows}
    highest = max(sum(own) if is_stacked else max(own) for own in values.values())
    days = [Day(day, values.get(day, [] if is_of_jobs and day in calendar.covered else None)) for day in calendar.days]
    return Chart(days, _round_up(highest, series[0].endswith("_seconds")))


def spread(rows: Sequence[Row], label: str, amount: str) -> tuple[list[str], list[Row]]:
    """Pivot rows of (day, label, amount). Returns the labels, and a row for each day with a column for each label."""
    labels = list(dict.fromkeys(row[label] for row in rows))
    days: dict[date, Row] = {}
    for row in rows:
        # Columns are named by the label's position, since a label could itself be "day".
        days.setdefault(row["day"], {"day": row["day"]})[str(labels.index(row[label]))] = row[amount]
    return labels, list(days.values())
