"""Load batches of the lake into an open database. Loading in any number of steps gives the same rows."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from ..config import Settings
from ..errors import Failure
from ..lake import parts, staging
from ..lake.manifest import Manifest, Part
from ..lake.store import Lake
from ..parsers.facts import Staged, joined
from ..tasks import cores
from . import catalog, extract
from .connection import Connection
from .extract import Extractor

log = logging.getLogger(__name__)

# Text loaded in one step. It bounds memory.
WAVE_BYTES = {"ads": 400 << 20, "dags": 64 << 20, "events": 180 << 20}


def run(db: Connection, folder: str) -> None:
    for step in catalog.definitions(f"load/{folder}").values():
        began = time.perf_counter()
        db.execute(step.text)
        log.debug("%s/%s: %.3f s", folder, step.name, time.perf_counter() - began)


def _stage(db: Connection, tables: Staged) -> None:
    for name, table in tables.items():
        db.register(f"staged_{name}", table)


def load_bookkeeping(db: Connection, news: Manifest, settings: Settings) -> None:
    _stage(db, extract.bookkeeping(news, settings))
    run(db, "batches")
    if any(stream.replaces for stream in news.streams):
        run(db, "replaced")


def _waves(pending: list[Part]) -> Iterator[list[Part]]:
    # Ads first: events are then placed on their schedds once, not again when the ads arrive.
    for table, most in WAVE_BYTES.items():
        wave: list[Part] = []
        for part in (part for part in pending if part.table == table):
            if wave and sum(other.text_bytes for other in wave) + part.text_bytes > most:
                yield wave
                wave = []
            wave.append(part)
        if wave:
            yield wave


def _parse(extractor: Extractor, wave: list[Part], threads: ThreadPoolExecutor) -> Staged:
    pieces: list[Staged] = []
    groups = []
    for part in wave:
        if parts.is_damaged(extractor.root, part):
            raise Failure(parts.damage_report(extractor.root, part))
        pieces += (ready := staging.read(extractor.root, part.file))
        groups += [] if ready else extractor.row_groups(part)
    pieces += threads.map(lambda group: extractor.read(*group), groups)
    return joined(pieces)


def _has_rows(db: Connection, table: str) -> bool:
    return db.execute(f"select 1 from {table} limit 1").fetchone() is not None


def load(db: Connection, lake: Lake, state: Manifest, loaded_through: int, settings: Settings) -> None:
    """Add the batches of `state` after `loaded_through`."""
    news = state.after(loaded_through)
    load_bookkeeping(db, news, settings)
    extractor = Extractor.of(lake.root, settings, state)
    nothing = extractor.nothing()
    run(db, "begin")
    with ThreadPoolExecutor(cores()) as threads:
        for wave in _waves(news.parts):
            began = time.perf_counter()
            staged = _parse(extractor, wave, threads)
            log.debug("parsing %s: %.3f s", wave[0].table, time.perf_counter() - began)
            _stage(db, nothing | staged)
            for name in ("problems", "jobs", "runs", "queue", "slots", "schedds"):
                if name in staged and staged[name].num_rows:
                    run(db, name)
            if wave[0].table == "dags":
                run(db, "dags")
            elif wave[0].table == "events" or _has_rows(db, "internal.event_copies"):
                run(db, "events")
            _stage(db, nothing)
            del staged
    if _has_rows(db, "dirty_nodes"):
        run(db, "nodes")
    if settings.warehouse.keep_days:
        run(db, "window")


def check(db: Connection, news: Manifest) -> None:
    """A check under stop/ forbids publication; one under warn/ adds to ingest_issues."""
    first_stream = min((stream.id for stream in news.streams), default=1 << 62)
    for name, stop in catalog.definitions("checks/stop").items():
        if row := db.execute(stop.text, {"first_stream": first_stream}).fetchone():
            raise Failure(f"check {name} failed on {row[0]}, so nothing was published; run `condorlake rebuild`")
    db.execute("delete from internal.issues where is_current_only")
    for warning in catalog.definitions("checks/warn").values():
        db.execute(f"insert into internal.issues by name select *, true as is_current_only from ({warning.text})")
