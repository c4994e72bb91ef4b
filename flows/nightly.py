"""The nightly flow. Each step of `condorlake.run` is a Prefect task, and so is each daemon and group of files read.

Each step is passed the result of the one before, from which Prefect draws the graph.
"""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import MissingContextError
from prefect.states import Completed, Failed, State
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from condorlake import config as configuration
from condorlake import run, stopping
from condorlake.config import Settings
from condorlake.errors import PARTIAL, Failure, SourceError, UsageError
from condorlake.lake.manifest import Manifest
from condorlake.outcome import Complaint
from condorlake.reports.formats import escape_controls
from condorlake.reports.morning import failure
from condorlake.sources.harvest import Request
from condorlake.tasks import Task, asks_daemons, progress, threads_for

_RETRY_SECONDS = 3
as_task = partial(task, cache_policy=NO_CACHE, persist_result=False)


@dataclass(frozen=True)
class Ending:
    """The flow's result."""

    exit_status: int
    complaints: list[Complaint]
    summary: list[str]


class _ToRunLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(MissingContextError):  # a thread that Prefect did not start
            get_run_logger().log(record.levelno, "%s", escape_controls(record.getMessage()))


@contextmanager
def _logging_to_the_run() -> Iterator[None]:
    handler, level = _ToRunLog(logging.INFO), progress.level
    progress.setLevel(min(progress.getEffectiveLevel(), logging.INFO))
    progress.addHandler(handler)
    try:
        yield
    finally:
        progress.removeHandler(handler)
        progress.setLevel(level)


def _step(function: Callable[..., Any], *arguments: Any) -> Any:
    name = function.__name__.replace("_", " ")
    try:
        return as_task(function, name=name, task_run_name=name)(*arguments)
    except Exception:
        # DuckDB turns Ctrl-C into an error of its own, and the run was stopped, not failed.
        if stopping.is_requested():
            raise KeyboardInterrupt from None
        raise


@as_task(name="harvest")
def read(work: Callable[[], Manifest]) -> Manifest:
    result = work()
    records, issues = sum(part.rows for part in result.parts), len(result.issues)
    get_run_logger().info("%d records read, with %d issues", records, issues)
    return result


def _task_runner(settings: Settings, tasks: Sequence[Task]) -> TaskRunner:
    # Daemons are always asked from here, where HTCondor's configuration and credentials are.
    if not settings.dask or asks_daemons(tasks):
        return ThreadPoolTaskRunner(max_workers=threads_for(tasks))
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise UsageError("the setting dask.address needs the dask extra; install condorlake[dask]") from None
    return DaskTaskRunner(address=settings.dask.address)


def _run_as_tasks(
    settings: Settings, tasks: Sequence[Task], retries: int
) -> Generator[Manifest | SourceError, None, None]:
    if not tasks:
        return
    with _task_runner(settings, tasks) as runner:
        futures = [
            runner.submit(
                # Prefect treats braces in a task's name as a template.
                read.with_options(
                    task_run_name=escape_controls(work.name).replace("{", "(").replace("}", ")"),
                    retries=retries,
                    retry_delay_seconds=_RETRY_SECONDS,
                ),
                {"work": partial(work)},  # opaque, so that neither Prefect nor Dask searches it for futures
            )
            for work in tasks
        ]
        for future in futures:
            try:
                yield future.result()
            except SourceError as error:
                yield error


@flow(name="condorlake-nightly", persist_result=False)
def nightly(data: str = "data", config: str | None = None) -> State:
    """Harvest the configured sources into the data folder, load the warehouse, and export."""
    try:
        with failure.told(folder := Path(data).resolve(), "nightly"), _logging_to_the_run():
            settings = configuration.load(Path(config) if config else None)
            request = Request.configured("nightly", settings)
            outcome = run.run(folder, settings, request, _step, partial(_run_as_tasks, settings))
        ending = Ending(outcome.exit_status, outcome.complaints, outcome.summary(folder))
    except (Failure, OSError) as error:
        ending = Ending(getattr(error, "exit_status", Failure.exit_status), [Complaint("error", str(error))], [])

    for level, message in ending.complaints:
        get_run_logger().log(logging.ERROR if level == "error" else logging.WARNING, "%s", escape_controls(message))
    lines = [*ending.summary, *(f"{level}: {message}" for level, message in ending.complaints)]
    text = escape_controls("\n".join(lines))
    # Indented, it is a code block, in which a file's name cannot become markup.
    markdown = "# Last night\n\n" + "".join(f"    {line}\n" for line in text.split("\n"))
    create_markdown_artifact(markdown, key="condorlake-night", description="What the night read")
    if not ending.exit_status:
        return Completed(message=text, data=ending)
    return Failed(name="Partial" if ending.exit_status == PARTIAL else "Failed", message=text, data=ending)
