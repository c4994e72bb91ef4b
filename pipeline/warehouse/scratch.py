"""A warehouse in memory, for a report on just some files."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from .. import harvest
from ..config import Settings, machine_zone
from ..lake.manifest import Manifest
from ..lake.store import Lake
from ..sources.discover import Place
from ..tasks import run_in_threads
from . import build, catalog, load
from .connection import Connection, connect, literal


def empty(settings: Settings, zone: str) -> Connection:
    """Tables only; `catalog.create_views` adds the views that are wanted."""
    db = connect(memory_limit=f"{settings.warehouse.memory_mb}MiB", temp_directory=tempfile.gettempdir())
    db.execute(f"set timezone = {literal(zone)}")
    catalog.create_tables(db, settings.columns)
    build.set_state(db, settings, zone)
    return db


@contextmanager
def of_files(
    places: Sequence[Place], settings: Settings, zone: str | None, within: Path | None = None
) -> Iterator[tuple[Connection, Manifest]]:
    """The database, and the manifest of what was read."""
    whole = msgspec.structs.replace(settings.warehouse, keep_days=None)
    settings = msgspec.structs.replace(settings, follow=False, warehouse=whole)
    request = harvest.Request("report", tuple(places), timezone=zone)
    with tempfile.TemporaryDirectory(prefix="condorlake-", dir=within) as folder:
        lake = Lake(Path(folder))
        lake.create()
        batch = harvest.harvest(lake, Manifest(), settings, request, run_in_threads)
        with empty(settings, zone or settings.timezone or machine_zone()) as db:
            db.execute(f"set temp_directory = {literal(folder + '/spill')}")
            load.load(db, lake, batch, 0, settings)
            load.check(db, batch)
            build.point_at_lake(db, lake, batch)
            yield db, batch
