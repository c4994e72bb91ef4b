"""Begin, end and list silences."""

import getpass
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from .. import data_folder
from ..config import Settings
from ..errors import Failure, UsageError
from ..lake.journal import Journal, Silence
from ..parsers import secrets
from ..reports import sections
from ..reports.morning import facts, last_run, metrics
from ..reports.morning.failure import METRICS_NAME
from ..reports.sections import Section
from ..warehouse import build
from ..warehouse.connection import Connection, zone_of

Result = tuple[str, list[str]]  # what to say, and warnings


def listing(data: Path, settings: Settings) -> Section:
    data_folder.require_lake(data)
    return facts.of_folder(data, settings, lambda db: sections.fetch(db, "silences")["silences"])


def _record(
    data: Path, settings: Settings, alarm_id: str, length: timedelta, reason: str
) -> tuple[datetime, list[str]]:
    """Gives the silence's end, and warnings. The view `attention` and the metrics follow at once if they can."""
    data_folder.prepare(data, settings)
    now = datetime.fromtimestamp(time.time(), UTC)
    Journal(data / "lake").add_silence(Silence(alarm_id, now, now + length, getpass.getuser(), secrets.mask(reason)))
    ended = last_run.read(data).last
    try:
        with data_folder.locked(data, settings):
            with build.amending(data, settings):
                pass
            if ended and (data / METRICS_NAME).exists():
                metrics.write(data, settings, ended)
    except (Failure, OSError) as error:
        return now + length, [
            f"it holds, but the view `attention` and the metrics lack it until the next run ({error})"
        ]
    return now + length, []


def begin(data: Path, settings: Settings, alarm_id: str, length: timedelta, reason: str) -> Result:
    """An alarm that is not raised now can be silenced too, if it once was."""
    data_folder.require_lake(data)

    def describe(db: Connection) -> tuple[str | None, str]:
        facts.add_alarms(db)
        known = (
            f"select what from {table} where alarm_id = $1" for table in ("report.alarms", "internal.alarm_records")
        )
        found = next((row for query in known for row in db.execute(f"{query} limit 1", [alarm_id]).fetchall()), None)
        return str(found[0]) if found else None, zone_of(db)

    what, zone = facts.of_folder(data, settings, describe)
    if not what:
        raise UsageError(f'no alarm has the id "{alarm_id}"; `condorlake attention` shows the ids')
    until, warnings = _record(data, settings, alarm_id, length, reason)
    return f"Silenced until {until.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}: {what}", warnings


def end(data: Path, settings: Settings, alarm_id: str) -> Result:
    if not any(row["alarm_id"] == alarm_id for row in listing(data, settings).rows):
        raise UsageError(f'"{alarm_id}" is not silenced; `condorlake silence --list` shows what is')
    return f"{alarm_id} is no longer silenced.", _record(data, settings, alarm_id, timedelta(0), "ended early")[1]
