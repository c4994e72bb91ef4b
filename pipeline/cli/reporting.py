"""Commands that report."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import Failure, UsageError
from ..permissions import modes
from ..reports import formats
from . import options
from .options import command, complain, say

if TYPE_CHECKING:
    from ..reports.sections import Parameters, Section
    from ..warehouse.connection import Connection
    from ..warehouse.schema.sql_files import SqlFile

layout_options = options.together(
    options.output_format,
    click.option("--section", metavar="NAME", help="With csv or json, only this section. CSV defaults to the first."),
    click.option("--limit", type=click.IntRange(0), metavar="N", help="At most so many rows a section; 0 for all."),
)
report_options = options.together(options.scope, options.timezone, layout_options)
_paths = click.argument("paths", nargs=-1, type=options.EXISTING)


def most_rows(form: str, limit: int | None, default: int | None) -> int | None:
    return (default if form == "table" else None) if limit is None else limit or None


def _check_section(name: str | None, names: list[str]) -> None:
    if name and name not in names:
        raise UsageError(f'no section is named "{name}"; choose from {", ".join(names)}')


def show(report: str, sections: "dict[str, Section]", form: str, name: str | None, shows_all: bool = False) -> None:
    _check_section(name, list(sections))
    chosen = sections[name or next(iter(sections))]
    if form == "csv":
        formats.write_csv(chosen.columns, (list(row.values()) for row in chosen.rows))
    elif form == "json":
        click.echo(formats.to_json(chosen.rows if name else {key: own.rows for key, own in sections.items()}, True))
    else:
        from ..reports import layouts, terminal

        page = terminal.Page(shows_all=shows_all)
        page.section(chosen) if name else layouts.show(page, report, sections)


def _dag_path(given: str | None) -> str | None:
    """A relative path that leads nowhere from here stays relative, and so matches the end of any DAG's path."""
    if not given or not (os.path.isabs(given) or os.path.exists(given)):
        return given
    from ..sources.files.access import without_linked_folders

    return without_linked_folders(given).rstrip("/") or "/"


@contextmanager
def database(
    reading: Sequence[str],
    paths: tuple[Path, ...],
    data: Path,
    config: Path | None,
    timezone: str | None = None,
    **scope: str | None,
) -> "Iterator[Connection]":
    """The warehouse, or one made of just `paths`; narrowed by `scope`. `reading` is as for scratch.of_files."""
    settings = options.settings_from(config, timezone)
    import duckdb

    from ..warehouse import connection

    with ExitStack() as stack:
        if paths:
            from .. import scratch
            from ..outcome import Outcome
            from ..sources.files.discover import Place

            places = [Place(os.path.abspath(path)) for path in paths]
            db, batch = stack.enter_context(scratch.of_files(places, settings, timezone, reading=reading))
            outcome = Outcome(batch)
            if outcome.failures:
                raise Failure("; ".join(outcome.failures))
            for level, message in outcome.complaints:
                complain(message, level)
        else:
            db = stack.enter_context(connection.open_for_reports(data))
        zone, dag = connection.zone_of(db), scope.pop("dag", None)
        since, until = (
            options.moment(scope.pop("since", None), zone),
            options.moment(scope.pop("until", None), zone, True),
        )
        connection.narrow(db, since=since, until=until, dag=_dag_path(dag), **scope)
        try:
            yield db
        except duckdb.Error as error:
            raise Failure(connection.explain(error)) from None


def run_report(
    report: str,
    rows: int | None,
    form: str,
    section: str | None,
    limit: int | None,
    prepare: "Callable[[Connection], Parameters | None] | None" = None,
    also_reading: Sequence[str] = (),
    **where: Any,
) -> None:
    """`rows` is how many a table shows by default.

    `prepare` may refuse the database, and gives the sections' parameters. `also_reading` names what it reads.
    """
    from ..reports import sections, two_cores

    names = sections.names(report)
    _check_section(section, names)
    wanted = [section or names[0]] if section or form == "csv" else names
    files, most = [sections.files(report)[name] for name in wanted], most_rows(form, limit, rows)
    is_per_table = form == "table" and not section  # --section prints a single table
    with database([*also_reading, *(name for file in files for name in file.reads)], **where) as db:
        parameters = prepare(db) if prepare else None

        def fetch(own: "Connection", file: "SqlFile") -> "Section":
            # CSV names the columns even of a section without rows.
            is_needed = form == "csv" or sections.may_have_rows(own, file)
            return sections.fetch_one(own, file, most, parameters, is_per_table) if is_needed else sections.empty(file)

        show(report, dict(zip(wanted, two_cores.run(db, files, fetch), strict=True)), form, section, limit == 0)


@command(_paths, click.option("--at", metavar="TIME", help="The last snapshot at or before this time."), report_options)
def overview(at: str | None, until: str | None, **given: Any) -> None:
    """The queue by site and job type, and the jobs behind each alert.

    PATHS are saved outputs of condor_q; without them the warehouse is read.

    \b
    Example: condorlake overview --at "2026-03-01 06:00"
    """
    run_report("overview", 200, until=at or until, **given)


@command(_paths, report_options)
def summary(**given: Any) -> None:
    """Jobs, failures and delays by jobmanager, node, site, host, owner and day.

    PATHS are event logs or history files; without them the warehouse is read.

    \b
    Example: condorlake summary run.dag.nodes.log
    """
    run_report("summary", 1000 if given["paths"] else 25, **given)


@command(_paths, report_options)
def resources(**given: Any) -> None:
    """Use against request, wasted hours, and what the machines have.

    \b
    Example: condorlake resources --since 7d --owner alice
    """
    run_report("resources", 15, **given)


@command(_paths, report_options)
def diagnose(**given: Any) -> None:
    """Say why a DAG or some jobs failed.

    PATHS are run directories, DAG files or job logs. Without them, the warehouse's recent DAG failures are listed;
    with --owner, as a letter to that user that also has their held, failed and unmatchable jobs.

    \b
    Example: condorlake diagnose ~alice/runs/reco
    """

    tables = ["dagman_executions", "timelines", "job_records", "queue_records"]

    def prepare(db: "Connection") -> None:
        from ..warehouse.connection import plan_quickly

        if given["paths"]:
            plan_quickly(db)
        if not any(db.execute(f"select 1 from internal.{table} limit 1").fetchone() for table in tables):
            place = " ".join(map(str, given["paths"])) or given["data"]
            raise Failure(f"{place}: no DAG run and no job was found; give a folder with a dagman.out or a job's log")

    if given["paths"] or given["dag"]:
        run_report("diagnose", None, prepare=prepare, also_reading=tables, **given)
    else:
        run_report("failures", 10, **given)


@command(click.argument("job_id", metavar="ID"), _paths, options.schedd, options.timezone, layout_options)
def job(job_id: str, schedd: str | None, **given: Any) -> None:
    """One job's story, from every source; and what to do if it is held, was removed or failed.

    ID is cluster.proc, or a GlobalJobId.

    \b
    Example: condorlake job 1234.0 --schedd ap1.example.org
    """
    from ..reports import jobs

    run_report("job", 200, prepare=lambda db: jobs.choose(db, job_id, schedd), also_reading=["find_job"], **given)


@command(
    _paths,
    click.option("--output", type=options.PATH, required=True, metavar="FILE", help="The HTML file to write."),
    options.scope,
    options.timezone,
)
def report(output: Path, **where: Any) -> None:
    """Write the morning page: one HTML file that works offline.

    \b
    Example: condorlake report --output pool.html
    """
    from ..reports import page

    check_output(output, where["data"], where["config"])
    with database((), **where) as db:
        page.write(db, output, None if where["paths"] else where["data"])
    say(f"Wrote {output}.")


def check_output(file: Path, data: Path, config: Path | None) -> None:
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise UsageError(f"{file}: cannot be written; --output names a file in a folder that exists")
    if file.is_relative_to(data):
        from .. import data_folder

        data_folder.prepare(data, options.settings_from(config))


@command(
    click.argument("job_id", metavar="[ID]", required=False),
    click.option("--output", type=options.PATH, required=True, metavar="FILE", help="The .tar.gz file to write."),
    options.time_range,
    click.option("--pool", metavar="HOST", help="The collector to ask."),
    options.schedd,
    click.option(
        "--scratch", type=click.Path(path_type=Path, exists=True, file_okay=False), metavar="DIR", help="Where to work."
    ),
)
def gather(
    job_id: str | None,
    output: Path,
    since: str | None,
    until: str | None,
    pool: str | None,
    schedd: str | None,
    scratch: Path | None,
    data: Path,
    config: Path | None,
) -> None:
    """Write a job's support bundle, with secrets masked.

    Without ID, only this machine's profile. --since and --until cut the daemon logs.

    \b
    Example: condorlake gather 1234.0 --since 2h --output job.tar.gz
    """
    settings = options.settings_from(config)
    from ..config import machine_zone
    from ..support import gather as gathering
    from ..support.host import Window

    check_output(output, data, config)
    os.umask(modes.PRIVATE if settings.umask is None else settings.umask)
    zone = settings.timezone or machine_zone()
    window = Window(options.moment(since, zone), options.moment(until, zone, is_end=True), zone)
    collector = pool or (settings.pools[0].collector if settings.pools else None)
    bundle = gathering.gather(gathering.Order(output, job_id, schedd, collector, scratch, window), data, settings)
    if "job/ad.txt" in bundle.missing:
        complain(f"the job's ad was not found: {bundle.missing['job/ad.txt']}", "warning")
    say(f"Wrote {output}: {len(bundle.included)} files; its manifest.json says why {len(bundle.missing)} are missing.")
