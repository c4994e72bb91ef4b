"""The morning page: one HTML file, with nothing to fetch."""

import base64
import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

from ..config import Settings
from ..errors import Failure
from ..lake import disk
from ..warehouse import catalog, sql_files
from ..warehouse.connection import Connection, identifier, literal, narrow, zone_of
from . import sections
from .diagnosis_layout import cause_line
from .formats import cell, duration, heading, in_unit
from .morning import charts, facts, failure, verdict
from .morning.last_run import LastRun
from .queue_layout import TABLES
from .sections import Row, Section

FILE_NAME = failure.PAGE_NAME

# Rows of each panel, and characters of each value: together they bound the page's size.
_ROWS, _CARDS, _ITEMS = 12, 25, 50
_CHARS = 2000
_TEMPLATES = Path(__file__).with_name("templates")
# These may come from the lake, and are all that there is to show without a warehouse.
_OF_HARVESTS = ("sources", "runs")


@dataclass(frozen=True)
class Panel:
    section: Section  # with all its rows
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
    words = cell(value)
    return words if len(words) <= most else words[: most - 1] + "…"


def _panels(db: Connection, names: Iterable[str], chosen: dict[str, object]) -> dict[str, Panel]:
    """A section named *_by_day covers up to 30 days, one named *_last_night 24 hours, and the rest what `db` does."""
    scope, panels = verdict.scope_of(db), {}
    periods = db.execute(sql_files.query("page_periods"), [chosen.get("since"), chosen.get("until")]).fetchall()
    for name in names:
        own = scope | next(
            ({"since": since, "until": until} for end, since, until in periods if name.endswith(end)), {}
        )
        narrow(db, **own)
        section = sections.fetch(db, "page", wanted=[name])[name]
        panels[name] = Panel(section, own, verdict.pasteable(section.sql.partition("\n")[2], own))
        db.execute("reset variable since; reset variable until")
        narrow(db, **scope)
    return panels


def _twin(db: Connection) -> Connection:
    """A second connection that shows the same, less the temporary tables."""
    twin, [(database,)] = db.cursor(), db.execute("select current_database()").fetchall()
    twin.execute(f"use {identifier(database)}; set timezone = {literal(zone_of(db))}; set enable_progress_bar = false")
    narrow(twin, **verdict.scope_of(db))
    twin.execute(sql_files.query("week_began_at"))
    return twin


def _fetch(db: Connection, chosen: dict[str, object]) -> tuple[verdict.Verdict, dict[str, Panel]]:
    """DuckDB plans a query on one core, so the sections that read no temporary table are fetched beside the rest."""
    [(has_warehouse,)] = db.execute("select warehouse_error is null from last_run").fetchall()
    names = sections.names("page") if has_warehouse else list(_OF_HARVESTS)
    own = [name for name in names if sections.reads("page", name).intersection(facts.TEMPORARY)]
    others = iter([name for name in names if name not in own])  # each is taken by whichever connection is free
    with _twin(db) as twin, ThreadPoolExecutor(1) as thread:
        beside = thread.submit(_panels, twin, others, chosen)
        found, panels = verdict.fetch(db, _ITEMS), _panels(db, chain(own, others), chosen)
        panels |= beside.result()
    return found, {name: panels[name] for name in names}


def _draw(db: Connection, chosen: dict[str, object], good_for_hours: float | None = None) -> str:
    """`facts.add` has been called on the database. `chosen` is the narrowing that the reader asked for.

    After `good_for_hours`, a script in the page says that it is out of date. Without that, the page has no script.
    """
    import jinja2  # not at the top: `ingest` imports this module, and never draws the page

    (found, panels), zone, displaced = _fetch(db, chosen), zone_of(db), catalog.displaced(db)
    script = (_TEMPLATES / "out_of_date.js").read_text("utf-8")
    listings = sql_files.folder("reports/page_jobs")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "text": text,
        "duration": duration,
        "heading": heading,
        "in_unit": in_unit,
        "cause_line": cause_line,
        "short_path": lambda path: "/".join(PurePosixPath(path).parts[-2:]),
    }
    environment.globals |= {
        "charts": charts,
        "last_day": found.summary["data_at"] and found.summary["data_at"].date(),
        "listing": lambda name, scope: verdict.pasteable(catalog.reading_ours(listings[name].code, displaced), scope),
    }
    return environment.get_template("page.html").render(
        verdict=found,
        urgencies=verdict.URGENCIES,
        p=panels,
        scope=verdict.scope_of(db),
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
    return _draw(db, verdict.scope_of(db))


def write(db: Connection, output: Path, data: Path | None) -> None:
    if data is None:
        catalog.create(db)
    disk.write_whole(output, render(db, data).encode())


def write_nightly(data: Path, settings: Settings, ended: LastRun | None = None) -> Path:
    """Raises Failure if the warehouse cannot be read, having written a page that says so."""

    def write_page(db: Connection) -> str | None:
        disk.write_whole(data / FILE_NAME, _draw(db, {}, settings.alerts.stale_hours).encode())
        return db.execute("select warehouse_error from last_run").fetchall()[0][0]

    if error := facts.of_folder(data, settings, write_page, ended):
        raise Failure(error)
    return data / FILE_NAME
