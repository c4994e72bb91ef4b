"""Load batches of the lake into an open database. Loading in any number of steps gives the same rows."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from ..config import Settings
from ..errors import Failure
from ..lake import parts, staging
from ..lake.manifest import Manifest
from ..parsers.facts import Staged, joined
from ..tasks import Meter, cores
from . import catalog, extract, matches, models, sql_files
from .connection import Connection
from .extract import Extractor, Piece
from .note import Note

log = logging.getLogger(__name__)

# The models run once for each wave, which holds at most this much text of one table. It bounds memory.
WAVE_BYTES = {"ads": 200 << 20, "dags": 64 << 20, "events": 180 << 20}


def prepare(db: Connection, settings: Settings, zone: str, note: Note) -> models.Runner:
    """Make a new or an existing database ready for the models."""
    db.execute("create schema if not exists internal")
    for table in sql_files.folder("tables").values():
        db.execute(table.text)
    catalog.create(db, [macro.name for macro in catalog.macros_of_models()])
    state: dict[str, object] = {"loaded_through": note.loaded_through, "lineage": note.lineage, "timezone": zone}
    state |= {
        "edition": note.edition,
        "keep_days": settings.warehouse.keep_days,
        **msgspec.structs.asdict(settings.alerts),
    }
    db.execute(f"insert into internal.state by name select {', '.join(f'${key} as {key}' for key in state)}", state)
    return models.Runner(db, extract.nothing(settings))


def _waves(pieces: list[Piece]) -> Iterator[list[Piece]]:
    # Ads first: events are then placed on their schedds once, not again when the ads arrive.
    wave, load = list[Piece](), 0.0
    for piece in sorted(pieces, key=lambda piece: list(WAVE_BYTES).index(piece.part.table)):
        share = piece.part.text_bytes / WAVE_BYTES[piece.part.table]
        if wave and load + share > 1:
            yield wave
            wave, load = [], 0.0
        wave.append(piece)
        load += share
    if wave:
        yield wave


def _parse(extractor: Extractor, wave: list[Piece], threads: ThreadPoolExecutor) -> Staged:
    began, parsed, unparsed = time.perf_counter(), list[Staged](), list[Piece]()
    for piece in wave:
        if parts.is_damaged(extractor.root, piece.part):
            raise Failure(parts.damage_report(extractor.root, piece.part))
        parsed += (ready := staging.read(extractor.root, piece.part.file))
        unparsed += [] if ready else extractor.by_row_group(piece)
    parsed += threads.map(extractor.read, unparsed)
    log.debug("parsing: %.3f s", time.perf_counter() - began)
    return joined(parsed)


def load(
    db: Connection, runner: models.Runner, root: Path, state: Manifest, loaded_through: int, settings: Settings
) -> None:
    """Add the batches of `state` after `loaded_through`."""
    news, extractor = state.after(loaded_through), Extractor(root, settings, state)
    runner.run(extract.bookkeeping(news))
    again = extractor.readings_at(extract.moved_dags(news), loaded_through)
    waves = list(_waves([*again, *map(Piece, news.parts)]))
    meter = Meter(len(waves))
    with ThreadPoolExecutor(cores()) as threads:
        for number, wave in enumerate(waves, 1):
            runner.run(_parse(extractor, wave, threads))
            records = sum(piece.part.rows for piece in wave)
            meter.advance(1, f"Loading the warehouse: wave {number} of {len(waves)}, {records} records")
    runner.create_tables()
    if news.streams or news.parts:
        matches.update(db, runner, root, state)
    if settings.warehouse.keep_days:
        db.execute(sql_files.folder("edits")["keep_days"].text)


def check(db: Connection, news: Manifest) -> None:
    """A check under stop/ forbids publication; one under warn/ adds to ingest_issues."""
    first_stream = min((stream.id for stream in news.streams), default=1 << 62)
    for name, stop in sql_files.folder("checks/stop").items():
        if row := db.execute(stop.text, {"first_stream": first_stream}).fetchone():
            raise Failure(f"check {name} failed on {row[0]}, so nothing was published; run `condorlake rebuild`")
    for warning in sql_files.folder("checks/warn").values():
        db.execute(f"insert into internal.findings by name {warning.text}")
