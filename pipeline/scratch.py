"""A warehouse in memory, for a report on just some files. It has tables only; `catalog.create` adds views."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from .config import Settings, machine_zone
from .lake.manifest import Manifest
from .lake.store import Contents, Lake
from .sources.files import harvest as files
from .sources.files.discover import Place
from .sources.harvest import Harvest, Request
from .warehouse import build, load
from .warehouse.connection import Connection, connect, literal
from .warehouse.note import Note


def of_state(root: Path, state: Manifest, settings: Settings, zone: str | None = None) -> Connection:
    """With what `state` says that the lake at `root` holds."""
    zone = zone or settings.timezone or machine_zone()
    spill = root / "spill" if state.parts else tempfile.gettempdir()
    db = connect(memory_limit=f"{settings.warehouse.memory_mb}MiB", temp_directory=str(spill))
    db.execute(f"set timezone = {literal(zone)}")
    load.load(db, load.prepare(db, settings, zone, Note(0)), root, state, 0, settings)
    build.point_at_lake(db, root, state)
    return db


def of_harvests(root: Path, state: Manifest, settings: Settings) -> Connection:
    """With the lake's runs, their looks at each source and their issues, but none of its records."""
    kept = Manifest(issues=state.issues, checks=state.checks, runs=state.runs, resolutions=state.resolutions)
    return of_state(root, kept, settings)


@contextmanager
def of_files(
    places: Sequence[Place], settings: Settings, zone: str | None, within: Path | None = None
) -> Iterator[tuple[Connection, Manifest]]:
    """The database, and the manifest of what was read."""
    whole = msgspec.structs.replace(settings.warehouse, keep_days=None)
    settings = msgspec.structs.replace(settings, follow=False, warehouse=whole)
    with tempfile.TemporaryDirectory(prefix="condorlake-", dir=within) as folder:
        lake, contents = Lake(Path(folder)), Contents()
        lake.begin(contents)
        request = Request("report", tuple(places), timezone=zone)
        harvest = Harvest(lake, contents, settings, request, settings.attributes.drop or ())
        files.read(harvest)
        batch = harvest.commit()
        with of_state(lake.root, batch, settings, zone) as db:
            load.check(db, batch)
            yield db, batch
