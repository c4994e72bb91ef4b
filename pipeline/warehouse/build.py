"""Bring the warehouse up to date: load into a copy, check it, and rename it into place."""

import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
from msgspec.structs import replace

from .. import __version__
from ..config import Settings, machine_zone
from ..errors import Failure
from ..lake import disk
from ..lake.journal import Journal
from ..lake.manifest import Issue, Manifest, Stream
from ..tasks import progress
from . import bookkeeping, build_info, extract, journal_tables, own_views, upgrade
from . import load as loading
from .build_info import BuildInfo
from .connection import (
    FILE_NAME,
    Connection,
    attach_for_writing,
    connect,
    first_line,
    literal,
    open_for_reports,
    zone_of,
)
from .increments import kept, spare, spread, waves
from .increments.watch import Watch
from .runner import Runner
from .schema import create, models, sql_files, template

log = logging.getLogger(__name__)

_SPARE_BYTES = 32 << 20
_DAMAGE = (duckdb.IOException, duckdb.SerializationException, duckdb.InternalException, duckdb.FatalException)


class _Damaged(Failure):
    """The warehouse that was copied cannot be read."""


@dataclass
class Draft:
    """The next warehouse, which no reader sees yet."""

    data: Path
    state: Manifest
    info: BuildInfo
    copied: BuildInfo | None  # of the published warehouse, if this begins as a copy of it
    emptied: set[str]  # the subjects whose tables are made again in that copy
    db: Connection | None = None  # None if nothing is new
    view_issues: list[Issue] = field(default_factory=list)
    runner: Runner | None = None
    closing: ExitStack = field(default_factory=ExitStack)  # closes `db`, and removes its file unless it is published
    early: Manifest = field(default_factory=Manifest)  # the parts and streams that were loaded during the harvest

    @property
    def file(self) -> Path:
        return self.data / ".work" / FILE_NAME

    @property
    def since(self) -> int:
        """The last batch that it had before this load."""
        return self.copied.loaded_through if self.copied else 0


@contextmanager
def _explained(draft: Draft) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        message = f"{draft.data / FILE_NAME}: not published: {first_line(error)}"
        if draft.since and isinstance(error, _DAMAGE) and "No space" not in str(error):
            build_info.discard(draft.data)
            raise _Damaged(f"{message}; the next run rebuilds it") from error
        raise Failure(message) from error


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
    else:
        template.copy_to(draft.file, settings)
    memory = f"{settings.warehouse.memory_mb}MiB"
    db = connect(memory_limit=memory, temp_directory=str(work / "spill"), preserve_insertion_order=False)
    cleanup.callback(db.close)
    attach_for_writing(db, draft.file)
    return db


def _zone(settings: Settings) -> str:
    return settings.timezone or machine_zone()


def _outdated_sums(draft: Draft) -> set[str]:
    """The views kept by day of which every day must be worked out again."""
    old, new = draft.copied.fingerprints if draft.copied else {}, draft.info.fingerprints
    return {view.name for view in kept.views() if view.name not in old or old[view.name] != new.get(view.name)}


def _begin(draft: Draft, settings: Settings) -> None:
    """Open the draft, and make it ready for the models."""
    db = draft.db = _open(draft, settings, draft.closing)
    is_redefined = draft.copied and draft.copied.definitions != draft.info.definitions
    if is_redefined:
        sums = {kept.table(view) for view in kept.views() if view.name not in _outdated_sums(draft)}
        keeping = {"changed_days", *sums, *upgrade.tables_to_keep(draft.emptied)}
        create.everything(db, extract.empty_tables(settings), settings.columns, keeping)
    draft.runner = loading.prepare(db, settings, _zone(settings), draft.info, is_new=not draft.copied)
    if is_redefined:
        draft.runner.run({}, also=[name for name, model in models.in_order().items() if model.is_summary])
    if draft.copied and not draft.emptied:
        draft.runner.watch = Watch(db)


def _fill(draft: Draft, settings: Settings, own: dict[Path, str]) -> None:
    db, runner, early = draft.db, draft.runner, {part.file for part in draft.early.parts}
    assert db and runner
    loading.load(db, runner, draft.data / "lake", draft.state, draft.since, settings, draft.emptied, early)
    journal_tables.load(db, Journal(draft.data / "lake"))

    names, broken = own_views.create(db, own)
    db.execute("update internal.state set own_views = ?", [names])
    draft.view_issues += broken
    for issue in draft.view_issues:
        values = issue.kind, issue.code, issue.path, issue.reason
        db.execute("insert into internal.findings (kind, code, path, reason) values (?, ?, ?, ?)", values)

    progress.info("Summing by day")
    db.execute(f"set timezone = {literal(_zone(settings))}")
    if runner.watch:
        trimmed = sql_files.by_name()["keep_days"].listed("deletes from") if settings.warehouse.keep_days else []
        spread.record(db, draft.info.loaded_through, runner.watch.finish(), trimmed)
    kept.update(db, _outdated_sums(draft), draft.since)


def _can_extend(old: BuildInfo, state: Manifest) -> bool:
    # A file merged from batches on both sides of what was loaded cannot be loaded in part.
    is_straddled = any((part.first_batch or part.batch) <= old.loaded_through < part.batch for part in state.parts)
    return 0 < old.loaded_through >= state.revised_at and not is_straddled


def _plan(data: Path, state: Manifest, settings: Settings, own: dict[Path, str], old: BuildInfo | None) -> Draft:
    subjects = upgrade.subject_digests(settings)
    emptied = upgrade.subjects_to_redo(old.subjects, subjects, settings) if old and _can_extend(old, state) else None
    if old and emptied is None:
        log.info("Rebuilding the warehouse from the lake, because it, the settings or the program have changed")
        old = None
    elif emptied:
        log.info("Making these tables again, because the program has changed: %s", ", ".join(sorted(emptied)))
    build_id = old.build_id if old and not emptied else uuid.uuid4().hex
    program = sql_files.program_digest(), __version__, duckdb.__version__
    lake_files = [str(data), *(part.file for part in state.parts)]
    in_tables = settings.alerts, settings.rules, settings.rates, settings.currency
    info = BuildInfo(
        state.batch,
        build_info.lineage(state, state.batch),
        subjects,
        sql_files.digest(program, settings.columns, {str(path): text for path, text in own.items()}),
        sql_files.digest(in_tables, _zone(settings), settings.warehouse.views, lake_files),
        build_id,
        upgrade.fingerprints(build_id, _zone(settings), settings),
    )
    return Draft(data, state, info, old, emptied or set())


def _is_current(draft: Draft) -> bool:
    old, new = draft.copied, draft.info
    is_alike = old is not None and (old.definitions, old.inputs) == (new.definitions, new.inputs)
    return is_alike and not draft.state.after(draft.since).has_news


def begin(data: Path, state: Manifest, settings: Settings, cleanup: ExitStack) -> Draft | None:
    """A draft for `load_early`. None if the load must fill some tables again, after an upgrade."""
    draft = _plan(data, state, settings, own_views.read(settings.warehouse.views)[0], build_info.read(data))
    if draft.emptied:
        return None
    cleanup.enter_context(draft.closing)
    _begin(draft, settings)
    return draft


def load_early(draft: Draft, settings: Settings, streams: list[Stream], wave: waves.Wave) -> None:
    """Load records of logs before the harvest has ended. `streams` are those of theirs that are new to the draft."""
    assert draft.db and draft.runner
    draft.db.execute("update internal.state set loaded_before = ?", [draft.since])
    entries = Manifest([piece.part for piece in wave], streams)
    [staged] = waves.parsed(extract.Extractor(draft.data / "lake", settings, entries), [wave], settings)
    draft.runner.run(bookkeeping.tables(entries) | staged)
    draft.early.add(entries)


def _can_go_on(begun: Draft, draft: Draft) -> bool:
    """Whether the rest of the harvest has left true what was loaded early. A DAG can correct a log's year, for one."""
    read_as = {own.id: (own.path, own.timezone, own.year) for own in draft.state.after(draft.since).streams}
    is_alike = all(read_as.get(own.id) == (own.path, own.timezone, own.year) for own in begun.early.streams)
    has_parts = {part.file for part in begun.early.parts} <= {part.file for part in draft.state.parts}
    return is_alike and has_parts and (begun.copied, begun.emptied) == (draft.copied, draft.emptied)


def _take_over(begun: Draft, draft: Draft, settings: Settings) -> None:
    assert begun.db
    draft.db, draft.runner, draft.early = begun.db, begun.runner, begun.early
    draft.closing.push(begun.closing.pop_all())
    loading.prepare(begun.db, settings, _zone(settings), draft.info)


def load(
    data: Path,
    state: Manifest,
    settings: Settings,
    cleanup: ExitStack,
    from_nothing: bool = False,
    begun: Draft | None = None,
) -> Draft:
    """The caller holds the lock; `cleanup` removes the draft if it is not published."""
    own, view_issues = own_views.read(settings.warehouse.views)
    draft = _plan(data, state, settings, own, None if from_nothing else build_info.read(data))
    if begun and not _can_go_on(begun, draft):
        begun.closing.close()
        begun = None
    if _is_current(draft):
        return draft
    draft.view_issues = view_issues
    try:
        with _explained(draft), ExitStack() as own_cleanup:
            own_cleanup.enter_context(draft.closing)
            if begun:
                _take_over(begun, draft, settings)
            else:
                _begin(draft, settings)
            _fill(draft, settings, own)
            if not (draft.since and draft.db and _has_late_records(draft.db)):
                cleanup.push(own_cleanup.pop_all())
                return draft
        log.info("Rebuilding the warehouse from the lake, because new records are of jobs older than keep_days")
    except _Damaged:
        log.info("Rebuilding the warehouse from the lake, because it is damaged")
    return load(data, state, settings, cleanup, from_nothing=True)


def whole(
    data: Path, state: Manifest, settings: Settings, cleanup: ExitStack, may_be_trimmed: bool = False
) -> Connection:
    """A warehouse to read, with every record of the lake. The caller holds the lock.

    It is the published one if that is up to date, and keep_days has deleted nothing from it. Otherwise one is built,
    and never published.
    """
    own = own_views.read(settings.warehouse.views)[0]
    is_trimmed = bool(settings.warehouse.keep_days) and not may_be_trimmed
    if not is_trimmed and _is_current(_plan(data, state, settings, own, build_info.read(data))):
        return cleanup.enter_context(open_for_reports(data, settings.warehouse.memory_mb))
    settings = replace(settings, warehouse=replace(settings.warehouse, keep_days=None))
    draft = load(data, state, settings, cleanup, from_nothing=is_trimmed)
    assert draft.db
    return draft.db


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
        build_info.write(draft.data, draft.info)
    return draft.db is not None


@contextmanager
def amending(data: Path, settings: Settings) -> Iterator[Connection]:
    """Publish the warehouse again, with what is new in the lake's journal and nothing else. The caller holds the lock.

    No setting that shapes the warehouse is used, so this is safe without the settings that it was built with.
    """
    with open_for_reports(data) as published:
        zone = zone_of(published)
    if not (info := build_info.read(data)) or not info.definitions:
        raise Failure(f"{data / FILE_NAME}: not as it was published")
    draft = Draft(data, Manifest(), info, info, set())
    with _explained(draft), ExitStack() as cleanup:
        draft.db = _open(draft, settings, cleanup)
        draft.db.execute(f"use warehouse.internal; set timezone = {literal(zone)}")
        journal_tables.load(draft.db, Journal(data / "lake"))
        yield draft.db
        publish(draft)
