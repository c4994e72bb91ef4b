"""Keep forgotten names out of what a run tells Prefect: its progress, and the names and errors of its tasks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import SourceError
from ..lake import privacy
from ..lake.manifest import Manifest
from ..lake.store import Lake
from ..parsers.forgotten.orders import Orders
from ..tasks import Runner, Task, progress


@dataclass(frozen=True)
class _Unnamed:
    task: Task
    orders: Orders

    @property
    def name(self) -> str:
        return self.orders.without_names(self.task.name)

    @property
    def asks_a_daemon(self) -> bool:
        return self.task.asks_a_daemon

    def __call__(self) -> Manifest:
        try:
            return self.task()
        except SourceError as error:
            raise SourceError(self.orders.without_names(str(error))) from None


@contextmanager
def without_names(data: Path, runner: Runner) -> Iterator[Runner]:
    """Yields the runner to use."""
    orders = privacy.orders(Lake(data / "lake"))
    if not (orders and orders.people):
        yield runner
        return

    def edit(record: logging.LogRecord) -> bool:
        record.msg, record.args = orders.without_names(record.getMessage()), None
        return True

    progress.addFilter(edit)
    try:
        yield lambda tasks, retries: runner([_Unnamed(task, orders) for task in tasks], retries)
    finally:
        progress.removeFilter(edit)
