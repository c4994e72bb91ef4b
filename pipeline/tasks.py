"""Pieces of work, and running them on this machine's cores."""

import itertools
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from .errors import SourceError
from .lake.manifest import Manifest
from .sources import pool

progress = logging.getLogger("condorlake.progress")


class Task(Protocol):
    """A piece of the harvest that can run anywhere the lake's folder can be reached."""

    @property
    def name(self) -> str: ...

    def __call__(self) -> Manifest: ...


# Runs tasks, each with up to so many retries, and gives their results in order.
Runner = Callable[[Sequence[Task], int], list[Manifest | SourceError]]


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
