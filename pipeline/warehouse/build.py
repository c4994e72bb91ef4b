"""Bring the warehouse up to date: load into a copy, check it, and rename it into place."""

import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
from msgspec.structs import replace

from ..config import Settings, machine_zone
from ..errors import Failure
from ..lake import disk, parts
from ..lake.manifest import Issue, Manifest
from ..tasks import progress
from . import catalog, descriptions, note, own_views
from . import load as loading
from .connection import FILE_NAME, Connection, connect, first_line, literal
from .increments import kept, spare
from .increments.watch import Watch
from .note import Note

log = logging.getLogger(__name__)

_SPARE_BYTES = 32 << 20
_DAMAGE = (duckdb.IOException, duckdb.SerializationException, duckdb.InternalException, duckdb.FatalException)


class _Damaged(Failure):
    """The warehouse that was copied cannot be read."""


@dataclass
class Draft:
    """The next warehouse, which no reader sees yet."""

    data: Path
    note: Note
    state: Manifest
    since: int  # the last batch that the copied warehouse had; 0 if it is built from nothing
    db: Connection | None = None  # None if nothing is new
    view_issues: list[Issue] = field(default_factory=list)

    @property
    def file(self) -> Path:
        return self.data / ".work" / FILE_NAME


@contextmanager
def _explained(draft: Draft) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        message = f"{draft.data / FILE_NAME}: not published: {first_line(error)}"
        if draft.since and isinstance(error, _DAMAGE) and "No space" not in str(error):
            note.discard(draft.data)
            raise _Damaged(f"{message}; the next run rebuilds it") from error
        raise Failure(message) from error


def point_at_lake(db: Connection, root: Path, state: Manifest) -> None:
    # Every run reports a damaged file; listed here, it would also stop the rest from being published.
    sound = [part for part in state.parts if not parts.is_damaged(root, part, thoroughly=False)]
    for table in ("ads", "events"):
        catalog.point_at_lake(db, table, [root / part.file for part in sound if part.table == table])


def _check_space(data: Path, needed: int) -> None:
    free = shutil.disk_usage(data).free
    if free < needed + _SPARE_BYTES:
        raise Failure(
            f"{data}: {free >> 20} MiB free, and the new warehouse needs about {(needed + _SPARE_BYTES) >> 20} MiB;"
            " free some space and run again (the lake has kept what was read)"
        )


def _has_late_records(db: Connection) -> bool:
    return db.execute("from internal.late_ids limit 1").fetchone() is not None


def _open(draft: Draft, settings: Settings, cleanup: ExitStack) -> Connection:
    work, published = draft.file.parent, draft.data / FILE_NAME
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    cleanup.callback(shutil.rmtree, work, ignore_errors=True)
    new_bytes = sum(part.size for part in draft.state.after(draft.since).parts)
    if not draft.since:
        spare.discard(draft.data)  # it may hold what a rebuild is meant to remove
    _check_space(draft.data, (draft.since and published.stat().st_size - spare.size(draft.data)) + 2 * new_bytes)
    if draft.since:
        spare.copy(published, draft.file)
    memory = f"{settings.warehouse.memory_mb}MiB"
    db = connect(memory_limit=memory, temp_directory=str(work / "spill"), preserve_insertion_order=False)
    cleanup.callback(db.close)
    # The older storage version is what lets DuckDB 1.4 open the file. The draft needs no crash recovery.
    options = "storage_version 'v1.4.0', recovery_mode 'no_wal_writes', block_size 65536"
    # Each insert compresses its table's last row group again, so those are small. Merely trying zstd doubles that time.
    db.execute(f"attach {literal(str(draft.file))} as warehouse ({options}, row_group_size 32768)")
    db.execute("use warehouse; set timezone = 'UTC'; set disabled_compression_methods = 'zstd'")
    db.execute("set checkpoint_threshold = '256MiB'")  # a checkpoint takes longer the larger the file is
    return db


def _fill(db: Connection, draft: Draft, settings: Settings, own: dict[Path, str], has_new_views: bool) -> None:
    root = draft.data / "lake"
    if draft.since:
        catalog.drop_all(db) if has_new_views else catalog.drop_views(db, catalog.own_view_names(db))
    zone = settings.timezone or machine_zone()
    runner = loading.prepare(db, settings, zone, draft.note)
    runner.create_tables()
    if has_new_views:
        descriptions.write(db, settings.columns, "table")
    else:
        runner.watch = Watch(db)

    def define_views() -> None:
        with db.cursor() as beside:
            beside.execute("use warehouse")
            point_at_lake(beside, root, draft.state)
            if has_new_views:
                catalog.create(beside, None, settings.columns, [path.stem.lower() for path in own], zone)
                descriptions.write(beside, settings.columns, "view")

    # Defining the views takes most of a second on one core, so it runs beside the load.
    with ThreadPoolExecutor(1) as thread:
        views = thread.submit(define_views)
        loading.load(db, runner, root, draft.state, draft.since, settings)
        views.result()
    draft.view_issues += own_views.create(db, own)
    progress.info("Summing by day")
    db.execute(f"set timezone = {literal(zone)}")
    if runner.watch:
        runner.watch.record_days()
    kept.update(db, catalog.displaced(db), draft.since if runner.watch else None)
    for issue in draft.view_issues:
        values = issue.kind, issue.code, issue.path, issue.reason
        db.execute("insert into internal.findings (kind, code, path, reason) values (?, ?, ?, ?)", values)


def _can_extend(old: Note, new: Note, state: Manifest) -> bool:
    # A file merged from batches on both sides of what was loaded cannot be loaded in part.
    is_straddled = any((part.first_batch or part.batch) <= old.loaded_through < part.batch for part in state.parts)
    return old.rows_digest == new.rows_digest and state.revised_at <= old.loaded_through and not is_straddled


def load(data: Path, state: Manifest, settings: Settings, cleanup: ExitStack, from_nothing: bool = False) -> Draft:
    """The caller holds the lock; `cleanup` removes the draft if it is not published."""
    own, view_issues = own_views.read(settings.warehouse.views)
    lake_files = [str(data), *(part.file for part in state.parts)]
    new = Note(
        state.batch,
        note.lineage(state, state.batch),
        note.rows_digest(settings),
        note.views_digest(settings, own),
        note.digest(settings.warehouse.views, lake_files),
    )
    old = None if from_nothing else note.read(data)
    if old and not _can_extend(old, new, state):
        log.info("Rebuilding the warehouse from the lake, because it, the settings or the program have changed")
        old = None
    has_new_views = not old or old.views_digest != new.views_digest
    new = replace(new, edition=old.edition if old and not has_new_views else uuid.uuid4().hex)
    draft = Draft(data, new, state, old.loaded_through if old else 0)
    if (
        old
        and not has_new_views
        and old.settings_digest == new.settings_digest
        and not state.after(draft.since).has_news
    ):
        return draft
    draft.view_issues = view_issues
    try:
        with _explained(draft), ExitStack() as own_cleanup:
            draft.db = _open(draft, settings, own_cleanup)
            _fill(draft.db, draft, settings, own, has_new_views)
            if not (draft.since and _has_late_records(draft.db)):
                cleanup.push(own_cleanup.pop_all())
                return draft
        log.info("Rebuilding the warehouse from the lake, because new records are of jobs older than keep_days")
    except _Damaged:
        log.info("Rebuilding the warehouse from the lake, because it is damaged")
    return load(data, state, settings, cleanup, from_nothing=True)


def check(draft: Draft) -> None:
    if draft.db:
        with _explained(draft):
            loading.check(draft.db, draft.state.after(draft.since))
            [(jobs, events, warnings)] = draft.db.execute(
                "select (select count(*) from internal.job_records), (select count(*) from internal.event_copies),"
                " (select count(*) from internal.findings)"
            ).fetchall()
        progress.info("Checks passed on %d jobs and %d copies of events, with %d warnings", jobs, events, warnings)


def publish(draft: Draft) -> bool:
    """False if nothing was new."""
    if draft.db:
        with _explained(draft):
            draft.db.execute("checkpoint warehouse")
            draft.db.close()
        draft.file.chmod(draft.file.stat().st_mode & 0o444)
    # A log that a user's write left behind would be replayed into the published file, and break it.
    for stray in draft.data.glob(f"{FILE_NAME}.wal*"):
        os.replace(stray, draft.data / f"set-aside{stray.name.removeprefix(FILE_NAME)}")
    if draft.db:
        if draft.since:
            spare.keep(draft.data / FILE_NAME)
        disk.publish(draft.file, draft.data / FILE_NAME)
        note.write(draft.data, draft.note)
    return draft.db is not None
