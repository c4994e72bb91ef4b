"""What a run does. `ingest` calls the steps in turn; `nightly` makes each a Prefect task, and adds export and page."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from . import data_folder, forgetting, stopping
from . import export as exporting
from .alarms.night import Night
from .config import Settings
from .errors import Failure
from .forgetting import logs, screen
from .lake import parts, upkeep
from .outcome import Outcome
from .reports.morning import last_run
from .reports.morning import metrics as morning_metrics
from .sources.files import harvest as files
from .sources.files import unrelated
from .sources.harvest import Harvest, Request
from .sources.pool import harvest as pool
from .sources.pool import samples
from .tasks import Runner, progress, run_in_threads
from .warehouse import build, build_info
from .warehouse.build import Draft
from .warehouse.increments.head_start import HeadStart

Step = Callable[..., Any]  # step(function, *arguments) calls the function, and gives its result


def run(
    data: Path,
    settings: Settings,
    request: Request,
    step: Step = lambda function, *arguments: function(*arguments),
    runner: Runner = run_in_threads,
) -> Outcome:
    """Raises Failure if nothing could be published. Killed at any point, it leaves last night's results whole."""
    with data_folder.locked(data, settings) as cleanup:
        alarms = Night(data, settings)
        alarms.journal.is_read_only = True  # until the lake is known not to be in the middle of a restore
        try:
            last_run.record_start(data, request.command)
            runner = cleanup.enter_context(logs.without_names(data, runner))
            harvest = step(plan, data, settings, request, runner)
            head_start = HeadStart(data, settings, cleanup)
            harvest.on_instalment = head_start.offer
            alarms.journal.is_read_only = False
            harvest = step(read_pool, harvest)
            harvest = step(read_files, data, harvest)
            outcome = step(commit, data, harvest)
            draft = step(load, data, settings, outcome, cleanup, head_start)
            draft = step(check, draft)
            outcome = step(judge, alarms, outcome, draft)
            outcome = step(publish, settings, outcome, draft)
        except Exception as error:
            if not stopping.is_requested():
                report_failure(alarms, request.command, error)
            raise
        for write in (export, notify, page, metrics) if request.command == "nightly" else (notify, metrics):
            try:
                outcome.written += step(write, data, settings, outcome)
            except Exception as error:  # whatever it is, the steps after this one must tell of it
                if stopping.is_requested():
                    raise
                outcome.errors.append(_reason(error))
    return outcome


def harvest_only(data: Path, settings: Settings, request: Request) -> Outcome:
    """For a machine whose lake another one loads. No warehouse is built, and no alarm is judged or sent."""
    request = replace(request, is_harvest_only=True)
    with data_folder.locked(data, settings) as cleanup:
        harvest = read_files(data, read_pool(plan(data, settings, request, run_in_threads)))
        outcome = commit(data, harvest)
        try:
            forgetting.after_harvest(data, settings, outcome.lake, outcome.batch, cleanup)
        except forgetting.TotalsChanged as error:
            outcome.errors.append(str(error))
        return outcome


def plan(data: Path, settings: Settings, request: Request, runner: Runner) -> Harvest:
    """Make sure that the lake is whole and is the warehouse's, and learn how far each source has been read."""
    lake, contents = data_folder.open_lake(data)
    masks = data_folder.settle_privacy(data, settings).masks
    progress.info("The lake has %d batches, from %d sources", contents.state.batch, len(contents.state.cursors))
    return screen.screening(Harvest(lake, contents, settings, request, masks, runner))


def read_pool(harvest: Harvest) -> Harvest:
    """Take in waiting samples, and ask each collector and schedd. It all goes to Parquet files, not yet committed."""
    samples.take_in(harvest)
    pool.read(harvest)
    progress.info("%d records read from daemons", sum(part.rows for part in harvest.batch.parts))
    return harvest


def read_files(data: Path, harvest: Harvest) -> Harvest:
    """Likewise what is new in logs, history, saved ads, DAG runs and lakes. A backlog is committed in instalments."""
    files.read(harvest, data / unrelated.FILE_NAME)
    progress.info("%d records read in all", sum(part.rows for part in harvest.batch.parts))
    return harvest


def commit(data: Path, harvest: Harvest) -> Outcome:
    """Write the manifest that makes those files part of the lake. Now and then, merge the lake's small files."""
    batch = harvest.commit()
    missing = parts.damage_reports(harvest.lake.root, harvest.state.files, thoroughly=False)
    outcome = Outcome(batch, harvest.contents, missing)
    samples.discard(harvest.lake.root, outcome.batch)
    progress.info("Batch %d: %s", outcome.batch.batch, outcome.counts)
    if outcome.has_every_source_failed:
        raise Failure("; ".join(outcome.failures))
    if outcome.batch.batch - harvest.contents.first_needed >= upkeep.COMPACT_AFTER_BATCHES:
        upkeep.compact(harvest.lake, harvest.contents, build_info.settled_through(data, harvest.contents.state))
    return outcome


def load(data: Path, settings: Settings, outcome: Outcome, cleanup: ExitStack, head_start: HeadStart) -> Draft:
    """Run the models over the new batches, in a copy of the warehouse: a reader would lock a writer out.

    If the copy then holds jobs that are to be forgotten, they are, and the warehouse is made anew.
    """
    progress.info("Loading the warehouse")
    draft = build.load(data, outcome.lake.state, settings, cleanup, begun=head_start.finish())
    try:
        return forgetting.before_publishing(data, settings, outcome.lake, draft, cleanup)
    except forgetting.TotalsChanged as error:  # the night's records must still be published
        outcome.errors.append(str(error))
        return build.load(data, outcome.lake.state, settings, cleanup)


def check(draft: Draft) -> Draft:
    """Run the checks on the copy. Some checks stop publication, and the others add to ingest_issues."""
    build.check(draft)
    return draft


def judge(alarms: Night, outcome: Outcome, draft: Draft) -> Outcome:
    """Work out the alarms, compare them with the last run's, and record them in the lake and in the copy."""
    progress.info("Judging the pool")
    outcome.alarms = alarms
    try:
        alarms.judge(outcome.as_last_run, draft.db)
    except Exception as error:  # whatever it is, the night's records must still be published
        if stopping.is_requested():
            raise
        outcome.errors.append(f"the alarms were not recorded: {_reason(error)}")
    return outcome


def publish(settings: Settings, outcome: Outcome, draft: Draft) -> Outcome:
    """Rename the copy into place. If jobs were forgotten, then delete or renew the files that still hold them."""
    outcome.is_published, outcome.view_issues = build.publish(draft), draft.view_issues
    progress.info("Published" if outcome.is_published else "Nothing was new, so the warehouse stays as it is")
    try:
        forgetting.after_publishing(settings, outcome.lake, draft)
    except (Failure, OSError) as error:
        outcome.errors.append(f"forgetting is unfinished, and the next run tries again: {error}")
    return outcome


def export(data: Path, settings: Settings, _after: Outcome) -> list[str]:
    """Write the tables and views that have changed as Parquet. Like the steps after it, gives lines for the summary."""
    progress.info("Exporting")
    progress.info("%d files written", exporting.export(data, settings))
    return [f"Parquet:   {data / 'export'}"]


def notify(_data: Path, _settings: Settings, outcome: Outcome) -> list[str]:
    """Send what is new, worse or over. A delivery that fails is a warning, and the next run tries it again."""
    if outcome.alarms:
        outcome.alarms.notify(outcome.as_last_run)
    return []


def page(data: Path, settings: Settings, outcome: Outcome) -> list[str]:
    progress.info("Writing the page")
    return [f"Page:      {_write_page(data, settings, outcome.as_last_run)}"]


def _write_page(data: Path, settings: Settings, ended: last_run.LastRun) -> Path:
    from .reports.page import write_nightly  # not at the top: `ingest` writes no page, and would start more slowly

    return write_nightly(data, settings, ended)


def metrics(data: Path, settings: Settings, outcome: Outcome) -> list[str]:
    """Also record how the run ended, for `attention`."""
    progress.info("Writing the metrics")
    last_run.record_end(data, outcome.as_last_run)
    morning_metrics.write(data, settings, outcome.as_last_run)
    return []


def report_failure(alarms: Night, command: str, error: Exception) -> None:
    """Say that the run failed in `attention`, the messages, the metrics and the page, or yesterday's calm stands."""
    data, settings, ended = alarms.data, alarms.settings, last_run.ended_now(command, "failed", [_reason(error)])
    writers: list[Callable[[last_run.LastRun], object]] = [
        partial(last_run.record_end, data),
        alarms.notify,
        partial(morning_metrics.write, data, settings),
    ]
    for write in writers + [partial(_write_page, data, settings)] * (command == "nightly"):
        # What stopped the run, such as a full disk, may stop these too; the run's own error is the one to tell.
        with suppress(Failure, OSError):
            write(ended)


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, Failure | OSError) else repr(error)
