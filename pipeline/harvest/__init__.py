"""Read every source into the lake, as one batch."""

import os
import time

from ..config import Pool, Settings, machine_zone
from ..lake.manifest import Manifest, Run, Stream
from ..lake.store import Lake
from ..sources.discover import Place
from ..tasks import Runner
from .daemons import read_pool
from .folders import read_files
from .work import Request, Work


def configured(command: str, settings: Settings, timezone: str | None = None) -> Request:
    """The sources in the settings; without any, the pool that HTCondor's own configuration names."""
    present = (source for source in settings.sources if not source.optional or os.path.lexists(source.path))
    places = tuple(Place(source.path, with_rotations=True) for source in present)
    return Request(command, places, settings.pool or (None if settings.sources else Pool()), timezone, True)


def _set_clock(work: Work, stream: Stream, is_new: bool, default_zone: str) -> None:
    zone, stream.year = work.settings.clock(stream.path)
    if is_new or work.request.timezone:
        stream.timezone, stream.configured_timezone = work.request.timezone or zone or default_zone, zone


def harvest(lake: Lake, state: Manifest, settings: Settings, request: Request, runner: Runner) -> Manifest:
    """Read what is new since `state`, commit it, and give its manifest. The caller holds the lock."""
    started_at, default_zone = time.time(), settings.timezone or request.timezone or machine_zone()
    work = Work(lake, state, settings, request, runner)
    if request.pool:
        read_pool(work, request.pool)
    read_files(work)

    batch = work.batch
    known = {stream.id for stream in state.streams}
    for stream in batch.streams:
        _set_clock(work, stream, stream.id not in known, default_zone)
    # What is wrong with a file is said once; a source that fails again, or another gap, is news.
    said = {(issue.path, issue.reason) for issue in state.issues if issue.kind == "record" and not issue.stream}
    batch.issues = [issue for issue in batch.issues if (issue.path, issue.reason) not in said]

    rows = {table: sum(part.rows for part in batch.parts if part.table == table) for table in ("ads", "events")}
    run = Run(command=request.command, started_at=started_at, ended_at=time.time())
    run.files, run.ads, run.events = sum(c.kind != "schedd" for c in batch.cursors), rows["ads"], rows["events"]
    run.dags = sum(cursor.kind == "dag" and cursor.records > 0 for cursor in batch.cursors)
    batch.runs.append(run)
    lake.commit(batch, state.batch + 1)
    return batch
