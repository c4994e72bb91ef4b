"""A warehouse that lasts for one command: of just some files, or with no records at all."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import msgspec

from .config import Settings, machine_zone
from .lake import privacy
from .lake.manifest import Manifest
from .lake.store import Contents, Lake
from .sources.files import harvest as files
from .sources.files.discover import Place
from .sources.harvest import Harvest, Request
from .warehouse import extract, load
from .warehouse.build_info import BuildInfo
from .warehouse.connection import FILE_NAME, Connection, attach_for_writing, connect, literal
from .warehouse.schema import create, models, template


def _load(
    db: Connection, root: Path, state: Manifest, settings: Settings, zone: str | None, wanted: Collection[str] = ()
) -> None:
    zone = zone or settings.timezone or machine_zone()
    db.execute(f"set timezone = {literal(zone)}")
    # With no zone recorded, views that sum by day do not look for kept sums, of which there are none here.
    runner = load.prepare(db, settings, None, BuildInfo(state.batch))
    runner.wanted = wanted or runner.wanted
    load.load(db, runner, root, state, 0, settings)


def of_harvests(root: Path, state: Manifest, settings: Settings) -> Connection:
    """With the lake's runs, their looks at each source and their issues, but none of its records.

    It stands in for a warehouse that cannot be read. The disk may be full then, so it is in memory.
    """
    db = connect()
    create.everything(db, extract.empty_tables(settings), settings.columns)
    kept = Manifest(issues=state.issues, checks=state.checks, runs=state.runs, resolutions=state.resolutions)
    _load(db, root, kept, settings, None)
    return db


def _new_warehouse(folder: Path, settings: Settings) -> Connection:
    template.copy_to(folder / FILE_NAME, settings)
    db = connect(memory_limit=f"{settings.warehouse.memory_mb}MiB", temp_directory=str(folder / "spill"))
    attach_for_writing(db, folder / FILE_NAME)
    db.execute("pragma disable_checkpoint_on_shutdown")
    return db


@contextmanager
def of_files(
    places: Sequence[Place],
    settings: Settings,
    zone: str | None,
    within: Path | None = None,
    reading: Collection[str] = (),
) -> Iterator[tuple[Connection, Manifest]]:
    """The database, and the manifest of what was read. Given `reading`, only those relations are sure to be filled."""
    whole = msgspec.structs.replace(settings.warehouse, keep_days=None)
    settings = msgspec.structs.replace(settings, follow=False, warehouse=whole)
    with tempfile.TemporaryDirectory(prefix="condorlake-", dir=within) as folder, ThreadPoolExecutor(1) as thread:
        opening = thread.submit(_new_warehouse, Path(folder), settings)  # on another core, while the files are read
        lake, contents = Lake(Path(folder, "lake")), Contents()
        lake.begin(contents)
        request = Request("report", tuple(places), timezone=zone)
        harvest = Harvest(lake, contents, settings, request, privacy.in_force(None, settings).masks)
        files.read(harvest)
        batch = harvest.commit()
        with opening.result() as db:
            _load(db, lake.root, batch, settings, zone, wanted := models.needed_for(reading))
            load.check(db, batch, with_warnings=not wanted or "findings" in wanted)
            yield db, batch
