"""Date a log whose time stamps have no year, from a dagman.out beside it that has the same day and hour with a year."""

import os
import re
from collections import defaultdict
from functools import cache

from ...lake.manifest import Manifest
from ...parsers import limits
from ...parsers.dags import stamps
from ..clocks import BY_DAGMAN
from ..files import access
from .runs import Run

_FIRST_EVENT = re.compile(rb"\d{3} \([-\d.]+\) (\d\d/\d\d) (\d\d):")
_DATED_LINE = re.compile(rb"(?m)^(\d\d/\d\d)/(\d\d) (\d\d):")


def _first_hour(log: str) -> tuple[bytes, bytes] | None:
    try:
        with access.open_regular(log, None) as opened:
            found = _FIRST_EVENT.match(opened.read_up_to(100))
    except access.READ_ERRORS:
        return None
    return (found[1], found[2]) if found else None


def _years_by_hour(out: str, owner: int) -> dict[tuple[bytes, bytes], set[int]]:
    try:
        text = access.read_whole(out, owner, limits.DAG_FILE_BYTES)
    except access.READ_ERRORS:
        return {}
    years = defaultdict(set)
    for day, year, hour in {found.groups() for found in _DATED_LINE.finditer(text)}:
        if at := stamps.read((b"%s/%s %s:00:00" % (day, year, hour)).decode()):
            years[day, hour].add(at.year)
    return years


def date_logs(state: Manifest, batch: Manifest, runs: list[Run]) -> None:
    """Set the year of each log that was first read tonight and lies under the folder of one of `runs`.

    A year in the settings overrides this one.
    """
    outs: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for run in runs:
        outs[os.path.dirname(run.dag_path)] += [(out, run.owner) for out in run.outs]
    known, years_by_hour = {stream.id for stream in state.streams} if outs else set(), cache(_years_by_hour)
    # A log that only a killed run has read has no cursor yet.
    known -= {stream.id for stream in state.instalments().streams} - {cursor.stream for cursor in state.cursors}
    for stream in batch.streams if outs else ():
        if stream.form != "events" or stream.is_global or stream.id in known:
            continue
        folder = os.path.dirname(stream.path)
        while folder not in outs and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        if outs.get(folder) and (hour := _first_hour(stream.path)):
            years = {year for out in outs[folder] for year in years_by_hour(*out).get(hour, ())}
            if len(years) == 1:
                stream.year, stream.year_set_by = years.pop(), BY_DAGMAN
