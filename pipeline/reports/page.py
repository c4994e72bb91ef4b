"""The morning page: one HTML file, with nothing to fetch."""

import base64
import hashlib
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

import jinja2

from ..config import Settings
from ..errors import Failure
from ..lake import disk
from ..warehouse.connection import Connection, join_as_written, narrow, scope_of, zone_of
from ..warehouse.schema import sql_files
from ..warehouse.schema.sql_files import SqlFile
from . import sections, two_cores
from .diagnosis_layout import cause_line
from .formats import cell, duration, heading, in_unit
from .morning import charts, facts, failure, listings, verdict, words
from .morning.last_run import LastRun
from .queue_layout import TABLES
from .sections import Row, Section

FILE_NAME = failure.PAGE_NAME

# Rows of each panel, and characters of each value: together they bound the page's size.
_ROWS, _CARDS, _ITEMS = 12, 25, 50
_CHARS = 2000
_MANY_ATTEMPTS = 1_000_000
_TEMPLATES = Path(__file__).with_name("templates")
# These may come from the lake, and are all that there is to show without a warehouse.
_OF_HARVESTS = ("sources", "runs")


@dataclass(frozen=True)
class Panel:
    section: Section
    scope: dict[str, object]  # the variables that it was narrowed by
    query: str

    def rows(self, most: int | None = _ROWS) -> list[Row]:
        return self.section.rows[:most]


def text(value: Any, most: int = 300) -> str:
    """A value as the page shows it."""
    if isinstance(value, list) and len(value) > 5:
        return f"{text(value[:5], most)} and {len(value) - 5:,} more"
    if type(value) is int or (type(value) is float and 1000 <= abs(value) < 1e15):
        return f"{value:,.0f}"
    shown = cell(value)
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["text"] = text
    return templates


def _panels(db: Connection, chosen: dict[str, object]) -> dict[str, Panel]:
    """A section named *_by_day covers up to 30 days, one named *_last_night 24 hours, and the rest what `db` does."""
    scope, paste = scope_of(db), verdict.paster(db)
    periods = db.execute(sql_files.query("page_periods"), [chosen.get("since"), chosen.get("until")]).fetchall()

    def fetch(connection: Connection, file: SqlFile) -> Panel:
        period = ({"since": since, "until": until} for end, since, until in periods if file.name.endswith(end))
        narrow(connection, **(own := scope | next(period, {})))
        may_have_rows = sections.may_have_rows(connection, file)
        section = sections.fetch_bounded(connection, file) if may_have_rows else sections.empty(file)
        connection.execute("reset variable since; reset variable until")
        narrow(connection, **scope)
        return Panel(section, own, paste(section.sql, own))

    [(has_warehouse,)] = db.execute("select warehouse_error is null from report.last_run").fetchall()
    files = {name: file for name, file in sections.files("page").items() if has_warehouse or name in _OF_HARVESTS}
    return dict(zip(files, two_cores.run(db, list(files.values()), fetch), strict=True))


def _calendar(panels: dict[str, Panel], data_at: datetime | None) -> charts.Calendar | None:
    """None if no chart has anything to show."""
    by_day = (panel for name, panel in panels.items() if name.endswith("_by_day") and "day" in panel.section.columns)
    known = {row["day"] for panel in by_day for row in panel.rows(None)}
    if not known:
        return None
    covered = panels["covered_by_day"]
    earliest = since.date() if isinstance(since := covered.scope.get("since"), datetime) else date.min
    last = data_at.date() if data_at else max(known)
    covered_days = {row["day"] for row in covered.rows(None)}
    return charts.calendar_of(earliest, last, known, covered_days, panels["incidents_by_day"].rows(None))


def _draw(db: Connection, chosen: dict[str, object], good_for_hours: float | None = None) -> str:
    """`facts.add` has been called on the database. `chosen` is the narrowing that the reader asked for.

    After `good_for_hours`, a script in the page says that it is out of date. Without that, the page has no script.
    """
    found = verdict.fetch(db, _ITEMS)
    if "since" not in chosen:  # begin with a whole day, so that the stored sums by day can be used
        db.execute("set variable since = day_start(getvariable('since')::timestamptz::date)")
    if db.execute("select count(*) from internal.attempts where in_period(dated_at)").fetchall()[0][0] > _MANY_ATTEMPTS:
        join_as_written(db)
    panels, zone, paste = _panels(db, chosen), zone_of(db), verdict.paster(db)
    script = (_TEMPLATES / "out_of_date.js").read_text("utf-8")
    templates = environment()
    templates.filters |= {
        "duration": duration,
        "heading": heading,
        "in_unit": in_unit,
        "cause_line": cause_line,
        "of": lambda column, row: row[column],
        "runs_of": lambda rows, column: [list(run) for _, run in groupby(rows, itemgetter(column))],
        "file_name": lambda path: PurePosixPath(path).name,
        "short_path": lambda path: "/".join(PurePosixPath(path).parts[-2:]),
    }
    templates.globals |= {
        "charts": charts,
        "calendar": _calendar(panels, found.summary["data_at"]),
        "listings": listings.of_rows,
        "paste": paste,
        "words": words,
    }
    return templates.get_template("page.html").render(
        verdict=found,
        urgencies=words.URGENCIES,
        p=panels,
        scope=scope_of(db),
        tables=TABLES,
        pivot=sections.pivot,
        now=datetime.now(ZoneInfo(zone)),
        zone=zone,
        good_for_hours=good_for_hours,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        cards=_CARDS,
        chars=_CHARS,
    )


def render(db: Connection, data: Path | None = None) -> str:
    """`data` is the folder whose warehouse this is, if it is one's."""
    facts.add(db, data)
    return _draw(db, scope_of(db))


def write(db: Connection, output: Path, data: Path | None) -> None:
    disk.write_whole(output, render(db, data).encode())


def write_nightly(data: Path, settings: Settings, ended: LastRun | None = None) -> Path:
    """Raises Failure if the warehouse cannot be read, having written a page that says so."""

    def write_page(db: Connection) -> str | None:
        disk.write_whole(data / FILE_NAME, _draw(db, {}, settings.alerts.stale_hours).encode())
        return db.execute("select warehouse_error from report.last_run").fetchall()[0][0]

    if error := facts.of_folder(data, settings, write_page, ended):
        raise Failure(error)
    return data / FILE_NAME
