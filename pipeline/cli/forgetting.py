"""The command that forgets."""

from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import click

from . import options
from .options import command, complain, say

if TYPE_CHECKING:
    from ..forgetting.due import Due


def _counts(due: "Due", zone: ZoneInfo) -> str:
    first, last = due.first_at, due.last_at
    period = f" from {first.astimezone(zone):%Y-%m-%d} to {last.astimezone(zone):%Y-%m-%d}" if first and last else ""
    logged = f" ({due.logged_jobs:,} known only from logs)" if due.logged_jobs else ""
    return f"{due.jobs:,} jobs{period}{logged}, {due.events:,} events and {due.dags:,} DAG runs"


@command(
    click.option("--owner", metavar="NAME", help="The jobs of this owner or accounting user, and the name itself."),
    click.option("--before", metavar="DATE", help="The jobs that ended before this day or time, or 400d ago."),
    click.option("--yes", is_flag=True, help="Do it. Without this, nothing is changed."),
)
def forget(owner: str | None, before: str | None, yes: bool, data: Path, config: Path | None) -> None:
    """Reduce jobs to what accounting needs. This cannot be undone.

    Times, sizes, outcomes, groups, projects and sites stay, under a stand-in for the owner. Names, paths, arguments,
    events and output go, from every file of the data folder. Without --yes it only says what would go.

    \b
    Example: condorlake forget --before 2026-01-01
    """
    settings = options.settings_from(config)
    from .. import forgetting
    from ..config import machine_zone

    zone = settings.timezone or machine_zone()
    with options.showing_progress():
        report = forgetting.forget(data, settings, owner, options.moment(before, zone), is_dry_run=not yes)
    if queued := report.due.queued_jobs:
        report.warnings.append(f"{queued:,} of these jobs are still in a queue, and can no longer be diagnosed")
        if owner:
            report.warnings.append(
                "a job that is submitted later, as by a running DAG, brings the name back; forget again after the last"
            )
    for warning in report.warnings:
        complain(warning, "warning")
    counts = _counts(report.due, ZoneInfo(zone))
    if not yes:
        say(f"Would forget {counts}{', and replace the name everywhere else' if owner else ''}.")
        say("Nothing was changed. Give --yes to do it; it cannot be undone.")
        return
    say(f"Forgot {counts}.{f' Their hours are now those of {report.stand_in}.' if owner else ''}")
    say("Backups, exports to other folders, other machines' lakes and the source files still have them.")
