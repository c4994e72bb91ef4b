"""The morning page: one HTML file with no script, and nothing to fetch."""

from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

import jinja2

from ..lake import store
from ..warehouse import catalog
from ..warehouse.connection import SCOPE, Connection, narrow, zone_of
from . import sections
from .formats import cell, duration
from .layouts import cause_line
from .queue_layout import TABLES

# Rows of each panel, and characters of each value: together they bound the page's size.
_ROWS = 25
_CHARS = 2000


def _text(value: Any, most: int = 300) -> str:
    text = f"{value:,}" if type(value) is int else cell(value)
    return text if len(text) <= most else text[: most - 1] + "…"


def render(db: Connection) -> str:
    panels = sections.fetch(db, "page", _ROWS)
    zone = zone_of(db)
    scope = {name: db.execute("select getvariable(?)", [name]).fetchall()[0][0] for name in SCOPE}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "text": _text,
        "duration": duration,
        "cause_line": cause_line,
        "short_path": lambda path: "/".join(PurePosixPath(path).parts[-2:]),
    }
    return environment.get_template("page.html").render(
        p=panels,
        scope=scope,
        tables=TABLES,
        pivot=sections.pivot,
        now=datetime.now(ZoneInfo(zone)),
        zone=zone,
        chars=_CHARS,
    )


def narrow_to_last_week(db: Connection) -> None:
    """The nightly page must not grow slower, or staler, as the years add up."""
    narrow(db, since=db.execute(catalog.definitions("queries")["page_window"].text).fetchall()[0][0])


def write(db: Connection, output: Path) -> None:
    store.write_whole(output, render(db).encode())
