"""Read every source into the lake, as one batch."""

import itertools
import logging
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Protocol

import msgspec

from .config import Pool, Settings, machine_zone
from .errors import SourceError
from .lake.manifest import Check, Cursor, Issue, Manifest, Run, Stream
from .lake.store import Lake
from .parsers.ad_facts import Choices
from .sources import dag_runs, discover, files, follow, pool
from .sources.chunks import Destination
from .sources.cursors import Planner
from .sources.discover import Place, Survey

progress = logging.getLogger("condorlake.progress")


class Task(Protocol):
    """A piece of the harvest that can run anywhere the lake's folder can be reached."""

    @property
    def name(self) -> str: ...

    def __call__(self) -> Manifest: ...


# Runs tasks, each with up to so many retries, and gives their results in order.
Runner = Callable[[Sequence[Task], int], list[Manifest | SourceError]]


@dataclass(frozen=True)
class Request:
    command: str
    places: tuple[Place, ...] = ()
    pool: Pool | None = None
    timezone: str | None = None  # from the command line
    is_configured: bool = False


def configured(command: str, settings: Settings, timezone: str | None = None) -> Request:
    """The sources in the settings; without any, the pool that HTCondor's own configuration names."""
    present = (source for source in settings.sources if not source.optional or os.path.lexists(source.path))
    places = tuple(Place(source.path, with_rotations=True) for source in present)
    return Request(command, places, settings.pool or (None if settings.sources else Pool()), timezone, True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def asks_daemons(tasks: Sequence[Task]) -> bool:
    return any(isinstance(task, pool.Question) for task in tasks)


def threads_for(tasks: Sequence[Task]) -> int:
    """A task that asks a daemon mostly waits, and a frozen schedd must not hold up the others."""
    return 16 if asks_daemons(tasks) else min(cores(), 16)


def run_in_threads(tasks: Sequence[Task], retries: int) -> list[Manifest | SourceError]:
    """Arrow and NumPy release the GIL, so threads use every core. Retrying is left to Prefect."""

    def attempt(task: Task) -> Manifest | SourceError:
        try:
            return task()
        except SourceError as error:
            return error
        finally:
            progress.info("Reading %d of %d: %s", next(done), len(tasks), task.name)

    done = itertools.count(1)
    with ThreadPoolExecutor(threads_for(tasks)) as threads:
        return list(threads.map(attempt, tasks))


@dataclass
class _Harvest:
    lake: Lake
    state: Manifest
    settings: Settings
    request: Request
    runner: Runner
    batch: Manifest = field(default_factory=Manifest)
    survey: Survey = field(default_factory=Survey)
    dags_seen: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        first_id = max((stream.id for stream in self.state.streams), default=0) + 1
        self.planner = Planner(self.state, itertools.count(first_id))
        self.to = Destination(self.lake.root, self.settings.attributes.drop, Choices(*self.settings.choices()))

    def checked(self, source: str, error: SourceError | None = None) -> None:
        reason = str(error).removeprefix(f"{source}: ") if error else None
        self.batch.checks.append(Check(source=source, is_configured=self.request.is_configured, error=reason))
        if reason:
            self.batch.issues.append(Issue(kind="source", path=source, reason=reason))

    def ask(self, tasks: Sequence[Task], retries: int) -> list[Manifest | None]:
        answers: list[Manifest | None] = []
        for task, result in zip(tasks, self.runner(tasks, retries), strict=True):
            if isinstance(result, SourceError):
                self.checked(task.name, result)
            answers.append(None if isinstance(result, SourceError) else result)
        return answers

    def read_pool(self, options: Pool) -> None:
        def question(path: str, form: str, schedd: Cursor | None = None) -> tuple:
            name = schedd.path.removeprefix(pool.schedd_label("")) if schedd else None
            stream = self.planner.new_stream(path, form, time.time(), schedd=name)
            return (self.to, options, stream, *[schedd] * bool(schedd))

        collector = pool.collector_label(options)
        [located] = self.ask([pool.LocateSchedds(*question(collector, "schedds"))], options.retries)
        if located is None:
            return
        schedds, located.cursors = located.cursors, []
        for schedd in schedds:
            if known := self.planner.cursors.get(schedd.path):
                schedd.last_jobs, schedd.records = known.last_jobs, known.records
        expected = {cursor.path for cursor in self.state.cursors if cursor.collector == collector}
        for name in sorted(expected - {s.path for s in schedds} - set(map(pool.schedd_label, options.exclude))):
            self.checked(
                name, SourceError("the collector no longer knows it; if it is retired, list it in pool.exclude")
            )

        # The queue comes first, so that a job which leaves it meanwhile is in the history.
        queues: list[Task] = [pool.ReadQueue(*question(schedd.path, "queue", schedd)) for schedd in schedds]
        machines, *snapshots = self.ask([pool.ReadMachines(*question(collector, "machines")), *queues], options.retries)
        awake = [schedd for schedd, snapshot in zip(schedds, snapshots, strict=True) if snapshot]
        histories = self.ask([pool.ReadHistory(*question(s.path, "history_reply", s)) for s in awake], options.retries)
        for result in filter(None, (located, machines, *snapshots, *histories)):
            self.batch.add(result)
        for name, answer in zip([collector, *(s.path for s in awake)], [machines, *histories], strict=True):
            if answer:
                self.checked(name)

    def search(self, places: Sequence[Place], is_named: bool) -> None:
        skipped = {str(self.lake.root), str(self.lake.root.with_name("export"))}
        strangers = []
        for place in places:
            try:
                if not discover.search(place, self.planner.cursors, skipped, self.survey):
                    strangers.append(place.path)
                elif is_named:
                    self.checked(place.path)
            except SourceError as error:
                if is_named:
                    self.checked(place.path, error)
                else:
                    reason = "not read: " + str(error).removeprefix(f"{place.path}: ")
                    self.batch.issues.append(Issue(kind="record", path=place.path, reason=reason))
        reason = "not an HTCondor event log, ad file or dagman.out in UTF-8"
        for path in strangers if is_named else ():
            # A shell's * brings unrelated files along; that is an error only when it brings nothing else.
            if len(strangers) == len(places) or self.request.is_configured:
                self.checked(path, SourceError(reason))
            else:
                self.batch.issues.append(Issue(kind="record", path=path, reason=reason))

    def read_found(self) -> list[Place]:
        """Read what the survey has found since the last call, and give the places that this leads to."""
        survey, cursors = self.survey, self.planner.cursors
        plans = self.planner.plan(survey.changed)
        runs = {path: dag_runs.of_dagman_out(path, owner) for path, owner in survey.dags.items()}
        named = {run.cursor_path: run for run in runs.values() if run}
        logs = [plan.found.path for plan in plans if plan.found.form == "events" and not plan.found.header_bytes]
        beside = {run.cursor_path: run for run in map(dag_runs.of_log, logs) if run}
        changed = [
            (run, self.planner.new_stream(run.dag_path, "dagman", run.modified_at))
            for path, run in (beside | named).items()
            if path not in self.dags_seen and (path not in cursors or cursors[path].signature != run.signature)
        ]
        self.dags_seen |= beside.keys() | named.keys()
        self.rezone([*survey.unchanged, *named, *(plan.found.path for plan in plans if plan.is_copy)])
        survey.changed, survey.unchanged, survey.dags = [], [], {}

        file_tasks = files.tasks(plans, self.to)
        groups = (changed[at : at + dag_runs.RUNS_PER_TASK] for at in range(0, len(changed), dag_runs.RUNS_PER_TASK))
        dag_tasks = [dag_runs.ReadDags(self.to, group) for group in groups]
        results = [result or Manifest() for result in self.ask([*file_tasks, *dag_tasks], 0)]
        self.batch.add(files.combine(plans, list(zip(file_tasks, results, strict=False))))
        for result in results[len(file_tasks) :]:
            self.batch.add(result)

        latest = cursors | {cursor.path: cursor for cursor in self.batch.cursors} if named else {}
        leads = ((path, run.owner) for key, run in named.items() if key in latest for path in latest[key].leads)
        return [Place(path, owner) for path, owner in leads if path not in survey.seen and os.path.exists(path)]

    def rezone(self, paths: list[str]) -> None:
        """--timezone also corrects files that were read before."""
        for path in paths if self.request.timezone else ():
            stream = self.planner.stream_of(self.planner.cursors.get(path))
            if stream and stream.timezone != self.request.timezone:
                self.batch.streams.append(msgspec.structs.replace(stream, batch=0))

    def set_clock(self, stream: Stream, is_new: bool, default_zone: str) -> None:
        zone, stream.year = self.settings.clock(stream.path)
        if is_new or self.request.timezone:
            stream.timezone, stream.configured_timezone = self.request.timezone or zone or default_zone, zone

    def read_files(self) -> None:
        self.search(self.request.places, is_named=True)
        leads = self.read_found()
        if self.settings.follow:
            followed, issues = follow.places(self.lake.root, self.batch)
            running = [Place(c.path, c.owner) for c in self.state.cursors if c.is_running and os.path.exists(c.path)]
            leads += followed + running
            self.batch.issues += issues
        while leads:
            self.search(leads, is_named=False)
            leads = self.read_found()


def harvest(lake: Lake, state: Manifest, settings: Settings, request: Request, runner: Runner) -> Manifest:
    """Read what is new since `state`, commit it, and give its manifest. The caller holds the lock."""
    started_at, default_zone = time.time(), settings.timezone or request.timezone or machine_zone()
    work = _Harvest(lake, state, settings, request, runner)
    if request.pool:
        work.read_pool(request.pool)
    work.read_files()

    batch = work.batch
    known = {stream.id for stream in state.streams}
    for stream in batch.streams:
        work.set_clock(stream, stream.id not in known, default_zone)
    # What is wrong with a file is said once; a source that fails again, or another gap, is news.
    said = {(issue.path, issue.reason) for issue in state.issues if issue.kind == "record" and not issue.stream}
    issues = batch.issues + work.survey.issues + work.planner.gaps()
    batch.issues = [issue for issue in issues if (issue.path, issue.reason) not in said]

    rows = {table: sum(part.rows for part in batch.parts if part.table == table) for table in ("ads", "events")}
    run = Run(command=request.command, started_at=started_at, ended_at=time.time())
    run.files, run.ads, run.events = sum(c.kind != "schedd" for c in batch.cursors), rows["ads"], rows["events"]
    run.dags = sum(cursor.kind == "dag" and cursor.records > 0 for cursor in batch.cursors)
    batch.runs.append(run)
    lake.commit(batch, state.batch + 1)
    return batch
