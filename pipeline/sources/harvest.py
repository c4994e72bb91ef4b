"""A harvest under way: what was asked for, and the batch that it has gathered so far."""

import itertools
import os
import socket
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass

from msgspec.structs import replace

from ..config import Pool, Settings, machine_zone
from ..errors import SourceError
from ..lake import retired
from ..lake.manifest import DAEMONS_AND_LAKES, Check, Issue, Manifest, Run, Stream
from ..lake.store import Contents, Lake
from ..parsers.facts import choices_of
from ..parsers.masks import Masks
from ..tasks import Meter, Runner, Task, run_in_threads
from . import clocks, problems
from .chunks import Destination
from .files.access import printable
from .files.discover import Place


@dataclass(frozen=True)
class Request:
    command: str
    places: tuple[Place, ...] = ()
    pools: tuple[Pool, ...] = ()
    timezone: str | None = None  # from the command line
    is_configured: bool = False  # the sources are those of the settings, so they are expected every night
    is_harvest_only: bool = False

    @classmethod
    def configured(cls, command: str, settings: Settings, timezone: str | None = None) -> "Request":
        """The sources in the settings; without any, the pool that HTCondor's own configuration names."""
        present = (source for source in settings.sources if not source.optional or os.path.lexists(source.path))
        places = tuple(Place(source.path, with_rotations=True) for source in present)
        return cls(command, places, settings.pools or (() if settings.sources else (Pool(),)), timezone, True)


class Harvest:
    def __init__(
        self,
        lake: Lake,
        contents: Contents,
        settings: Settings,
        request: Request,
        masks: Masks,
        runner: Runner = run_in_threads,
    ) -> None:
        assert contents.index, "Lake.begin() comes first"
        self.lake, self.contents, self.settings, self.request = lake, contents, settings, request
        self.state = contents.state  # as it was before tonight
        self.batch = Manifest()
        self.unchanged_issues: list[Issue] = []  # problems that persist in unchanged files, which were not opened
        self.machines_read: dict[str, bool] = {}  # for each other machine among the sources, whether its lake was
        self.to = Destination(lake.root, contents.index.writer, masks, choices_of(settings))
        self.on_instalment: Callable[[Manifest], None] | None = None  # is given the lake after each one
        self._runner, self._started_at = runner, time.time()
        self._ids = itertools.count(self.state.last_stream + 1)

    def __getstate__(self) -> dict[str, object]:
        """Prefect sends a step's arguments to Dask with each of its tasks. The listener must stay here."""
        return vars(self) | {"on_instalment": None}

    def recall(self, identities: Collection[str] = (), dags: Collection[str] = (), ids: Collection[int] = ()) -> bool:
        """Add retired streams to `state`, as `retired.recall` finds them. Returns whether there were any."""
        before, self.state = self.state, retired.recall(self.lake.root, self.state, identities, dags, ids)
        return self.state is not before

    def new_stream(self, path: str, form: str, modified_at: float) -> Stream:
        return Stream(id=next(self._ids), path=printable(path), form=form, modified_at=modified_at)

    def checked(self, source: str, error: SourceError | None = None, is_partial: bool = False) -> None:
        """Record that a source was read, or why it was not. `condorlake status` reports from these records."""
        reason = str(error).removeprefix(f"{source}: ") if error else None
        is_configured = self.request.is_configured
        self.batch.checks.append(Check(source=source, is_configured=is_configured, error=reason, is_partial=is_partial))
        if reason:
            self.batch.issues.append(Issue(code="source_failed", path=source, reason=reason))

    def run(
        self, tasks: Sequence[Task], retries: int = 0, each: Callable[[Task, Manifest], None] | None = None
    ) -> list[Manifest | None]:
        """Run the tasks, and return the result of each. One that fails is recorded as a failed source, and gives None.

        `each` is called with every successful task and its result as they arrive.
        """
        answers: list[Manifest | None] = []
        meter = Meter(len(tasks))
        with closing(self._runner(tasks, retries)) as results:
            for task, result in zip(tasks, results, strict=True):
                if isinstance(result, SourceError):
                    self.checked(task.name, result)
                elif each:
                    each(task, result)
                answers.append(None if isinstance(result, SourceError) else result)
                meter.advance(1, f"Reading {len(answers)} of {len(tasks)}: {task.name}")
        return answers

    def _with_clocks(self, streams: list[Stream]) -> list[Stream]:
        """The latest version of each stream, with its zone and year set, ready to be committed."""
        known, default_zone = {stream.id for stream in self.state.streams}, self.settings.timezone or machine_zone()
        own = (
            replace(stream, batch=0, timezone=stream.timezone if stream.id in known or stream.origin else default_zone)
            for stream in {stream.id: stream for stream in streams}.values()
        )
        return [clocks.as_set(stream, self.settings, self.request.timezone) for stream in own]

    def _commit(self, manifest: Manifest) -> None:
        if clocks.moves_a_clock(self.state.streams, manifest.streams):
            manifest.revised_at = self.contents.state.batch + 1
        self.lake.commit(self.contents, manifest)

    def commit_instalment(self, share: Manifest) -> None:
        """Commit the records of a backlog that have been read so far, so that a killed run need not read them again.

        It holds no cursor. The next run therefore looks at the same files as this one did, and finds that they
        continue these streams.
        """
        issues = [replace(issue, is_early=True) for issue in share.issues]
        self._commit(Manifest(share.parts, self._with_clocks(share.streams), issues=issues))
        if self.on_instalment:
            self.on_instalment(self.contents.state)

    def _set_clocks(self) -> None:
        own, others = {stream.id for stream in self.batch.streams}, []
        if (digest := clocks.digest(self.settings)) != self.state.clocks:
            self.batch.clocks, self.state = digest, retired.whole(self.lake.root, self.state)
            others = clocks.corrected([old for old in self.state.streams if old.id not in own], self.settings)
        self.batch.streams = self._with_clocks(self.batch.streams) + others

    def commit_settings(self) -> None:
        """For `rebuild`, which reads no source: commit only what the settings change in the lake, if anything."""
        self._set_clocks()
        if self.batch.streams:
            self._commit(self.batch)

    def commit(self) -> Manifest:
        """Commit tonight's batch. Returns all that this run has read, including the instalments committed earlier."""
        self._set_clocks()
        batch = self.batch
        coverage = problems.Coverage(batch, self.request.is_configured, self.machines_read)
        batch.resolutions = problems.ended(self.state, batch, self.unchanged_issues, coverage)
        batch.issues = problems.news(self.state, batch.issues)

        rows = {table: sum(part.rows for part in batch.parts if part.table == table) for table in ("ads", "events")}
        run = Run(command=self.request.command, started_at=self._started_at, ended_at=time.time())
        run.machine, run.is_harvest_only = self.settings.machine or socket.gethostname(), self.request.is_harvest_only
        run.has_own_attributes = not self.settings.attributes.are_usual
        run.files = sum(cursor.kind not in DAEMONS_AND_LAKES for cursor in batch.cursors)
        run.ads, run.events = rows["ads"], rows["events"]
        run.dags = sum(cursor.kind == "dag" and cursor.records > 0 for cursor in batch.cursors)
        run.count(batch.issues)
        batch.runs.append(run)
        self._commit(replace(batch, parts=[part for part in batch.parts if not part.batch]))
        batch.batch = self.contents.state.batch
        return batch
