"""Commands that write to the data folder."""

import os
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from ..errors import UsageError
from ..permissions import modes
from . import options
from .options import command, complain, say


@command(click.option("--force", is_flag=True, help="Replace the file if it exists."))
def init(force: bool, data: Path, config: Path | None) -> None:
    """Write settings for the local HTCondor pool, asking nothing.

    \b
    Example: condorlake init
    """
    from .. import initial_settings
    from ..config import DEFAULT_FILE

    file = config or DEFAULT_FILE
    found, warnings = initial_settings.write(file, force)
    for line in found:
        say(line)
    for warning in warnings:
        complain(warning, "warning")
    say(f"Wrote {file}. Next: condorlake nightly{f' --config {config}' * bool(config)}")


@command()
def nightly(data: Path, config: Path | None) -> int:
    """Run the Prefect flow: harvest, load, export, write the page.

    Without settings it harvests the pool that HTCondor's configuration names.

    \b
    Example: condorlake nightly --config condorlake.toml
    """
    from ..reports.morning import failure

    with failure.told(data, "nightly"), options.showing_progress():
        settings = options.settings_from(config)
        from ..flows import launch

        ending = launch.run_once(data, config, settings)
    for level, message in ending.complaints:
        complain(message, level)
    for line in ending.summary:
        say(line)
    return ending.exit_status


@command(
    click.option("--cron", metavar="EXPRESSION", help="When to run; by default the setting schedule.cron."),
    click.option("--timezone", metavar="ZONE", help="The zone of that schedule; by default the setting timezone."),
)
def schedule(cron: str | None, timezone: str | None, data: Path, config: Path | None) -> None:
    """Serve the nightly flow, and samples of the pool, on a schedule until stopped.

    It needs a Prefect server, named by PREFECT_API_URL.

    \b
    Example: condorlake schedule --cron "30 2 * * *"
    """
    settings = options.settings_from(config, timezone)
    from ..flows import launch

    launch.serve(data, config, settings, cron, timezone, say)


@command(
    click.argument("paths", nargs=-1, type=options.EXISTING),
    click.option("--pool", is_flag=True, help="Also the pool that CONDOR_CONFIG names."),
    click.option(
        "--no-load", is_flag=True, help="Only harvest into the lake, for another machine to take as a source."
    ),
    options.timezone,
)
def ingest(
    paths: tuple[Path, ...], pool: bool, no_load: bool, timezone: str | None, data: Path, config: Path | None
) -> int:
    """Harvest and load now, without Prefect.

    Folders are searched, and files recognised by content. A path may also be another machine's lake.
    With no PATHS and no --pool, the sources in the settings are read.

    \b
    Example: condorlake ingest /var/lib/condor/spool --timezone America/Chicago
    """
    from ..config import Pool, check_zone
    from ..lake import inbox
    from ..reports.morning import failure

    if timezone is not None:
        check_zone(timezone, "--timezone")
    told = nullcontext if no_load else partial(failure.told, data, "ingest")
    with told():
        settings = options.settings_from(config)
    is_configured = bool(settings.sources or settings.pool)
    if not (paths or pool or is_configured or inbox.waiting(data / "lake")):
        raise UsageError("nothing to read; name files or folders, give --pool, or run `condorlake init`")
    from .. import run
    from ..sources.files.discover import Place
    from ..sources.harvest import Request

    request = Request.configured("ingest", settings, timezone)
    if paths or pool or not is_configured:
        places = tuple(Place(os.path.abspath(path)) for path in paths)
        request = Request("ingest", places, (settings.pools or (Pool(),)) if pool else (), timezone)
    with told(), options.showing_progress():
        outcome = (run.harvest_only if no_load else run.run)(data, settings, request)
    for level, message in outcome.complaints:
        complain(message, level)
    for line in outcome.harvest_summary(data) if no_load else outcome.summary(data):
        say(line)
    return outcome.exit_status


@command(click.option("--skip-damaged", is_flag=True, help="Go on without damaged or missing lake files."))
def rebuild(skip_damaged: bool, data: Path, config: Path | None) -> None:
    """Make the warehouse again, from the lake alone.

    \b
    Example: condorlake rebuild
    """
    settings = options.settings_from(config)
    from .. import repair

    with options.showing_progress():
        warnings = repair.rebuild(data, settings, skip_damaged)
    for warning in warnings:
        complain(warning, "warning")
    say(f"Rebuilt the warehouse in {data}.")


@command()
def redact(data: Path, config: Path | None) -> None:
    """Rewrite the lake with today's masks and attributes.drop. This cannot be undone.

    The warehouse, and the data folder's export and page, are made again.

    \b
    Example: condorlake redact --config condorlake.toml
    """
    settings = options.settings_from(config)
    from .. import repair

    with options.showing_progress():
        rewritten, warnings = repair.redact(data, settings)
    for warning in warnings:
        complain(warning, "warning")
    say(f"Rewrote {rewritten} lake files in {data}. Backups, and exports to other folders, still have the old text.")


@command(
    click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table or view; may be repeated."),
    options.time_range,
    options.people,
    click.option(
        "--output", type=options.PATH, metavar="DIR", help="Where to write; by default export/ in the data folder."
    ),
)
def export(
    tables: tuple[str, ...],
    since: str | None,
    until: str | None,
    output: Path | None,
    data: Path,
    config: Path | None,
    **people: str | None,
) -> None:
    """Write tables and views as Parquet.

    Each table's folder is made to hold just the selection; files that have not changed are left alone.
    With --group or --owner, the folder can be handed to them: it has nobody else's names or jobs.

    \b
    Example: condorlake export --table jobs --since 30d --output last-month
    """
    settings = options.settings_from(config)
    from .. import data_folder
    from .. import export as exporting
    from ..config import machine_zone

    data_folder.prepare(data, settings)
    zone = settings.timezone or machine_zone()
    names = [name for table in tables for name in table.split(",")]
    period = options.moment(since, zone), options.moment(until, zone, is_end=True)
    selection = exporting.Selection(names, *period, {name: value for name, value in people.items() if value})
    written = exporting.export(data, settings, output, selection)
    modes.guard_secrets(data)  # the first export with pseudonyms makes their key
    say(f"Wrote {written} changed {'file' if written == 1 else 'files'} to {output or data / 'export'}.")
