"""Write a first settings file from the local HTCondor configuration."""

import json
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

from .config import machine_zone
from .errors import SourceError, UsageError
from .sources.files import discover
from .sources.pool import questions

_DEADLINE_SECONDS = 30
_WANTED_HOURS = 48  # one missed night must not lose anything
_SMALLEST_BYTES = 1 << 20


@dataclass(frozen=True)
class _Log:
    parameter: str
    what: str
    size_parameters: tuple[str, ...]
    rotations_parameter: str


_LOGS = (
    _Log("HISTORY", "Finished jobs", ("MAX_HISTORY_LOG",), "MAX_HISTORY_ROTATIONS"),
    _Log("JOB_EPOCH_HISTORY", "Each attempt of each job", ("MAX_EPOCH_HISTORY_LOG",), "MAX_EPOCH_HISTORY_ROTATIONS"),
    _Log("EVENT_LOG", "Every job's events", ("EVENT_LOG_MAX_SIZE", "MAX_EVENT_LOG"), "EVENT_LOG_MAX_ROTATIONS"),
)


def _first_setting(numbers: dict[str, int | None], names: tuple[str, ...], default: int) -> int | None:
    """The value of the first of `names` that HTCondor's configuration sets and that is not negative.

    None if that value is not a number.
    """
    return next((numbers[name] for name in names if name in numbers and (numbers[name] or 0) >= 0), default)


def _began_at(path: str) -> float:
    """The time of a log's first record, or else the file's modification time."""
    with open(path, "rb") as file:
        first = re.search(rb"(?m)(?:^\*\*\* .*(?:Date|Time) ?= ?| ctime=)(\d{10})", file.read(1 << 17))
    return int(first[1]) if first else os.path.getmtime(path)


def _retention_warning(log: _Log, path: str, numbers: dict[str, int | None]) -> str | None:
    """A warning if HTCondor deletes this log's rotations too soon for a nightly harvest."""
    size = _first_setting(numbers, log.size_parameters, 20 << 20)
    rotations = _first_setting(numbers, (log.rotations_parameter,), 2)
    files = discover.files_of_log(path)
    way_out = f"raise {log.size_parameters[0]} (now {size}) or {log.rotations_parameter} (now {rotations})"
    if not size or rotations is None:
        return None  # it is never rotated, or how much it keeps is unknown
    if size * max(rotations, 1) < _SMALLEST_BYTES:
        return f"{log.parameter} keeps under 1 MiB, too little for a nightly harvest; {way_out}"
    if not files:
        return None
    hours = (time.time() - min(map(_began_at, files))) / 3600
    # If not all rotations exist yet, extrapolate from the bytes written so far. Those count as at least an hour's, so
    # that a short burst does not exaggerate the rate.
    if len(files) <= rotations:
        hours = max(hours, 1) * size * max(rotations, 1) / max(sum(map(os.path.getsize, files)), 1)
    if hours >= _WANTED_HOURS:
        return None
    return f"{log.parameter} keeps about {hours:.0f} h at its present rate, too little for a nightly harvest; {way_out}"


def _source_lines(log: _Log, path: str | None, numbers: dict[str, int | None]) -> tuple[list[str], str | None]:
    """The lines of the settings file for one log, and a warning about it if there is one."""
    if not path:
        return [], None
    lines = ["[[source]]", f"path = {json.dumps(path, ensure_ascii=False)}"]
    if not os.path.exists(path):
        lines.append("optional = true  # not written yet")
    elif not os.access(path, os.R_OK):
        warning = f"{path}: this account cannot read it, so it is commented out; run as the condor user or root"
        return ["", f"# {log.what} ({log.parameter}); not readable.", *(f"# {line}" for line in lines)], warning
    return ["", f"# {log.what} ({log.parameter}), with its rotations.", *lines], _retention_warning(log, path, numbers)


def write(file: Path, is_forced: bool) -> tuple[list[str], list[str]]:
    """Write the settings file. Returns lines that say what was found, and warnings."""
    if file.exists() and not is_forced:
        raise UsageError(f"{file}: already exists; edit it, or replace it with --force")
    if not questions.is_configured():
        raise UsageError("no HTCondor configuration was found; run this on an access point, or set CONDOR_CONFIG")
    numeric = [name for log in _LOGS for name in (*log.size_parameters, log.rotations_parameter)]
    answer = questions.ask("HTCondor's configuration", _DEADLINE_SECONDS, None, "parameters", numeric=numeric)
    parameters = answer["parameters"]
    collector, zone = parameters.get("COLLECTOR_HOST"), machine_zone()
    found, warnings = [f"Time zone: {zone}"], []
    try:
        schedds = questions.ask(f"collector {collector}", _DEADLINE_SECONDS, None, "locate", collector=collector)
        found.append(
            f"Collector: {collector}, with {', '.join(sorted(s[0] for s in schedds['schedds'])) or 'no schedd'}"
        )
    except SourceError as error:
        warnings.append(str(error))

    lines = [
        "# Settings for condorlake; docs/settings.md lists them all.",
        "",
        "# The zone of time stamps that name none.",
        f'timezone = "{zone}"',
        "# Follow job ads to their user logs and DAG run directories.",
        "follow = true",
        "",
        "# Every schedd that this collector knows, and its machines.",
        "[pool]",
        f"collector = {json.dumps(collector)}" if collector else '# collector = "cm.example.org"',
    ]
    for log in _LOGS:
        own_lines, warning = _source_lines(log, parameters.get(log.parameter), answer["numbers"])
        lines += own_lines
        warnings += [warning] if warning else []
        found.append(f"{log.parameter}: {parameters.get(log.parameter) or 'not set in this pool'}")
    lines += ["", "# When `condorlake schedule` runs, in the zone above.", "[schedule]", 'cron = "30 2 * * *"', ""]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines), "utf-8")
    return found, warnings
