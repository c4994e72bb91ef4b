"""The steps of a run on a data folder. `ingest` calls them in turn; the Prefect flow wraps them in tasks."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import filelock

from . import harvest
from .config import Settings
from .errors import PARTIAL, Failure
from .lake import parts, staging, upkeep
from .lake.manifest import Issue, Manifest
from .lake.store import Lake
from .tasks import Runner, progress, run_in_threads
from .warehouse import build, catalog
from .warehouse.connection import FILE_NAME

log = logging.getLogger(__name__)

_WARNINGS_SHOWN = 5


@dataclass
class Outcome:
    batch: Manifest
    errors: list[str] = field(default_factory=list)  # beside those of sources
    view_issues: list[Issue] = field(default_factory=list)
    is_published: bool = False

    @property
    def failures(self) -> list[str]:
        sources = [f"{issue.path}: {issue.reason}" for issue in self.batch.issues if issue.kind == "source"]
        return sources + self.errors

    @property
    def exit_status(self) -> int:
        return PARTIAL if self.failures else 0

    @property
    def complaints(self) -> list[tuple[str, str]]:
        """Each with its level: the first few warnings, then every error."""
        issues = [issue for issue in self.batch.issues + self.view_issues if issue.kind != "source"]
        issues.sort(key=lambda issue: issue.kind != "gap")
        more = f"{len(issues) - _WARNINGS_SHOWN} more are in the ingest_issues table"
        shown = [f"{issue.path}: {issue.reason}" for issue in issues[:_WARNINGS_SHOWN]]
        warnings = shown + [more] * (len(issues) > _WARNINGS_SHOWN)
        return [("warning", text) for text in warnings] + [("error", text) for text in self.failures]

    def summary(self, data: Path) -> list[str]:
        run = self.batch.runs[0]
        schedds = sum(stream.form == "queue" for stream in self.batch.streams)
        origins = f"{run.files:,} new or changed files" + f" and {schedds} schedds" * bool(schedds)
        return [
            f"Read {run.ads:,} ads, {run.events:,} events and {run.dags:,} DAG runs from {origins}.",
            f"Warehouse: {data / FILE_NAME}" + " (unchanged)" * (not self.is_published),
        ]


@contextmanager
def locked(data: Path, settings: Settings) -> Iterator[None]:
    """Only one run writes to a data folder at a time. The lock goes when its process does."""
    os.umask(settings.umask)
    data.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(data / ".lock", timeout=0, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise Failure(f"{data}: another condorlake run is writing here; wait for it to end") from None
    try:
        staging.empty(data / "lake")
        yield
    finally:
        staging.empty(data / "lake")
        lock.release()


def _read_lake(data: Path) -> tuple[Lake, Manifest, int]:
    lake = Lake(data / "lake")
    if not lake.exists and (published := build.inspect(data)) and published.clocks:
        raise Failure(f"{lake.root}: the lake is missing; restore it, or delete {data} to start afresh")
    lake.create()
    state, first_needed = lake.read()
    published = build.inspect(data)
    if published and published.loaded_through > state.batch:
        raise Failure(f"{lake.manifests}: manifests after {state.batch} are missing; restore them from a backup")
    return lake, state, first_needed


def gather(data: Path, settings: Settings, request: harvest.Request, runner: Runner) -> Outcome:
    """Harvest into the lake. Raises Failure if every source failed."""
    catalog.check_promoted(settings.columns)
    lake, state, first_needed = _read_lake(data)
    published = build.inspect(data)
    loaded_through = published.loaded_through if published else 0
    # Until a warehouse built after the last checkpoint is out, readers still use the files merged by that.
    if first_needed <= 1 or loaded_through >= first_needed:
        lake.sweep(state, first_needed)
    damaged = [part for part in state.parts if parts.is_damaged(lake.root, part, thoroughly=False)]

    batch = harvest.harvest(lake, state, settings, request, runner)
    outcome = Outcome(batch, [parts.damage_report(lake.root, part) for part in damaged])
    if batch.checks and all(check.error for check in batch.checks) and not batch.parts:
        raise Failure("; ".join(outcome.failures))
    if batch.batch - first_needed >= upkeep.COMPACT_AFTER_BATCHES:
        upkeep.compact(lake, lake.read()[0], loaded_through)
    return outcome


def publish(data: Path, settings: Settings, outcome: Outcome) -> Outcome:
    progress.info("Loading the warehouse")
    lake, state, _ = _read_lake(data)
    issues = build.update(data, lake, state, settings)
    return Outcome(outcome.batch, outcome.errors, issues or [], issues is not None)


def ingest(data: Path, settings: Settings, request: harvest.Request) -> Outcome:
    with locked(data, settings):
        return publish(data, settings, gather(data, settings, request, run_in_threads))


def rebuild(data: Path, settings: Settings, skip_damaged: bool = False) -> list[Issue]:
    """Make the warehouse from the lake alone; gives the problems of the operator's views."""
    if not Lake(data / "lake").exists:
        raise Failure(f"{data / 'lake'}: no lake here; name the data folder with --data")
    with locked(data, settings):
        lake, state, _ = _read_lake(data)
        if skip_damaged and (damaged := [part for part in state.parts if parts.is_damaged(lake.root, part)]):
            upkeep.set_aside(lake, state, damaged)
            state = lake.read()[0]
            for part in damaged:
                log.warning("%s: set aside, with its %d records", lake.root / part.file, part.rows)
        return build.update(data, lake, state, settings, rebuild=True) or []
