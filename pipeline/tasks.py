"""Pieces of work, and running them on this machine's cores."""

import logging
import os
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from .errors import SourceError
from .lake.manifest import Manifest

progress = logging.getLogger("condorlake.progress")

_SECONDS_BEFORE_ESTIMATE = 2


class Task(Protocol):
    """A piece of the harvest that can run anywhere the lake's folder can be reached."""

    @property
    def name(self) -> str: ...

    @property
    def asks_a_daemon(self) -> bool: ...

    def __call__(self) -> Manifest: ...


# runner(tasks, retries) runs the tasks and yields their results in order. Closing it cancels those not yet run.
Runner = Callable[[Sequence[Task], int], Generator[Manifest | SourceError, None, None]]


class Meter:
    """Logs how far a long step has got. A terminal draws the record's `share` as a bar."""

    def __init__(self, total: float) -> None:
        self._total, self._done, self._began = total, 0.0, time.monotonic()

    def advance(self, amount: float, message: str) -> None:
        self._done += amount
        share, spent = self._done / self._total if self._total else 1.0, time.monotonic() - self._began
        if spent > _SECONDS_BEFORE_ESTIMATE and 0 < share < 1:
            left = spent / share - spent
            estimate = f"{left / 60:.0f} min" if left > 100 else f"{left:.0f} s"
            message = f"{share:.0%}, about {estimate} left. {message}"
        progress.info("%s", message, extra={"share": share})


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def asks_daemons(tasks: Sequence[Task]) -> bool:
    return any(task.asks_a_daemon for task in tasks)


def threads_for(tasks: Sequence[Task]) -> int:
    """A task that asks a daemon mostly waits, and a frozen schedd must not hold up the others."""
    return 16 if asks_daemons(tasks) else min(cores(), 16)


def run_in_threads(tasks: Sequence[Task], retries: int) -> Generator[Manifest | SourceError, None, None]:
    """Arrow and NumPy release the GIL, so threads use every core. Retrying is left to Prefect."""

    def attempt(task: Task) -> Manifest | SourceError:
        try:
            return task()
        except SourceError as error:
            return error

    with ThreadPoolExecutor(threads_for(tasks)) as threads:
        yield from threads.map(attempt, tasks)
