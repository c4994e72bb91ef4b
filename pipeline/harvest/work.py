"""A harvest under way: what was asked for, and the batch so far."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..config import Pool, Settings
from ..errors import SourceError
from ..lake.manifest import Check, Issue, Manifest
from ..lake.store import Lake
from ..parsers.ad_facts import Choices
from ..sources.chunks import Destination
from ..sources.cursors import Planner
from ..sources.discover import Place
from ..tasks import Runner, Task


@dataclass(frozen=True)
class Request:
    command: str
    places: tuple[Place, ...] = ()
    pool: Pool | None = None
    timezone: str | None = None  # from the command line
    is_configured: bool = False


@dataclass
class Work:
    lake: Lake
    state: Manifest
    settings: Settings
    request: Request
    runner: Runner
    batch: Manifest = field(default_factory=Manifest)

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
