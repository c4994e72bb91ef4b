"""The nightly flow: a task for each daemon and group of files, then load, export and page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed, State
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from condorlake import config as configuration
from condorlake import export, harvest, night
from condorlake.config import Settings
from condorlake.errors import PARTIAL, Failure, SourceError, UsageError
from condorlake.lake.manifest import Manifest
from condorlake.reports import page
from condorlake.reports.formats import harmless
from condorlake.tasks import Task, asks_daemons, progress, threads_for
from condorlake.warehouse.connection import open_read_only

_RETRY_SECONDS = 3
step = partial(task, cache_policy=NO_CACHE, persist_result=False)


@dataclass(frozen=True)
class Ending:
    """The flow's result."""

    exit_status: int
    complaints: list[tuple[str, str]]
    summary: list[str]


@step(name="harvest")
def read(work: Callable[[], Manifest]) -> Manifest:
    return work()


@step(name="load")
def load(data: Path, settings: Settings, outcome: night.Outcome) -> night.Outcome:
    return night.publish(data, settings, outcome)


@step(name="export")
def write_export(data: Path, settings: Settings) -> str:
    progress.info("Exporting")
    export.export(data, settings)
    return f"Parquet:   {data / 'export'}"


@step(name="page")
def write_page(data: Path, settings: Settings) -> str:
    progress.info("Writing the page")
    with open_read_only(data, settings.warehouse.memory_mb) as db:
        page.narrow_to_last_week(db)
        page.write(db, data / "report.html")
    return f"Page:      {data / 'report.html'}"


def _task_runner(settings: Settings, tasks: Sequence[Task]) -> TaskRunner:
    # Daemons are always asked from here, where HTCondor's configuration and credentials are.
    if not settings.dask or asks_daemons(tasks):
        return ThreadPoolTaskRunner(max_workers=threads_for(tasks))
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise UsageError("the setting dask.address needs the dask extra; install condorlake[dask]") from None
    return DaskTaskRunner(address=settings.dask.address)


def _run_as_tasks(settings: Settings, tasks: Sequence[Task], retries: int) -> list[Manifest | SourceError]:
    results: list[Manifest | SourceError] = []
    if not tasks:
        return results
    with _task_runner(settings, tasks) as runner:
        futures = [
            runner.submit(
                # Prefect fills in braces in a name.
                read.with_options(
                    task_run_name=harmless(work.name).replace("{", "(").replace("}", ")"),
                    retries=retries,
                    retry_delay_seconds=_RETRY_SECONDS,
                ),
                {"work": partial(work)},  # opaque, so that neither Prefect nor Dask searches it for futures
            )
            for work in tasks
        ]
        for done, (work, future) in enumerate(zip(tasks, futures, strict=True), 1):
            progress.info("Reading %d of %d: %s", done, len(tasks), work.name)
            try:
                results.append(future.result())
            except SourceError as error:
                results.append(error)
    return results


def _night(data: Path, settings: Settings) -> Ending:
    with night.locked(data, settings):
        outcome = night.gather(
            data, settings, harvest.configured("nightly", settings), partial(_run_as_tasks, settings)
        )
        outcome = load(data, settings, quote(outcome))
        summary = outcome.summary(data)
        for write in (write_export, write_page):
            try:
                summary.append(write(data, settings))
            except (Failure, OSError) as error:
                outcome.errors.append(str(error))
    return Ending(outcome.exit_status, outcome.complaints, summary)


@flow(name="condorlake-nightly", persist_result=False)
def nightly(data: str = "data", config: str | None = None) -> State:
    """Harvest the configured sources into the data folder, load the warehouse, and export."""
    try:
        ending = _night(Path(data).resolve(), configuration.load(Path(config) if config else None))
    except (Failure, OSError) as error:
        ending = Ending(getattr(error, "exit_status", Failure.exit_status), [("error", str(error))], [])

    lines = [*ending.summary, *(f"{level}: {message}" for level, message in ending.complaints)]
    text = harmless("\n".join(lines))
    # Indented, it is a code block, in which a file's name cannot become markup.
    markdown = "# Last night\n\n" + "".join(f"    {line}\n" for line in text.split("\n"))
    create_markdown_artifact(markdown, key="condorlake-night", description="What the night read")
    if not ending.exit_status:
        return Completed(message=text, data=ending)
    return Failed(name="Partial" if ending.exit_status == PARTIAL else "Failed", message=text, data=ending)
