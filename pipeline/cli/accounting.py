"""Commands for hours, capacity and shares."""

import os
import re
from pathlib import Path
from typing import Any

import click

from ..errors import PARTIAL, Failure, UsageError
from . import options
from .options import command, complain, say
from .reporting import report_options, run_report

# What --by takes, and the column of usage_daily for each.
_DIMENSIONS = {
    "month": "month",
    "day": "day",
    "group": "acct_group",
    "user": "acct_user",
    "project": "project",
    "site": "site",
    "schedd": "schedd",
    "owner": "owner",
}


def _columns(words: tuple[str, ...]) -> list[str]:
    known = _DIMENSIONS | {column: column for column in _DIMENSIONS.values()}
    names = [name for word in words for name in word.lower().replace(",", " ").split()] or ["group", "user"]
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f'hours cannot be split by "{unknown[0]}"; choose from {", ".join(_DIMENSIONS)}')
    return list(dict.fromkeys(known[name] for name in names))


@command(
    click.option("--month", metavar="YYYY-MM", help="Only this month, in place of --since and --until."),
    click.option(
        "--by", multiple=True, metavar="DIMENSION...", help=f"Any of {', '.join(_DIMENSIONS)}; by default group user."
    ),
    click.argument("more", nargs=-1, metavar=""),
    report_options,
)
def usage(month: str | None, by: tuple[str, ...], more: tuple[str, ...], **given: Any) -> None:
    """Core- and GPU-hours, on the days on which they were used, and how full the pool was.

    \b
    Example: condorlake usage --month 2026-11 --by group user
    """
    if more and not by:
        raise UsageError(f'usage takes no "{more[0]}" without --by; it reads the warehouse, so `ingest` files first')
    if month is not None:
        if not re.fullmatch(options.MONTH, month):
            raise UsageError(f'"{month}" is not a month; write it as 2026-11')
        if given["since"] or given["until"]:
            raise UsageError("give --month, or --since and --until, but not both")
        given |= {"since": month, "until": month}
    dimensions = _columns(by + more)
    run_report("usage", None, prepare=lambda _: {"dimensions": dimensions}, paths=(), **given)


@command()
def sample(data: Path, config: Path | None) -> int:
    """Note the pool's machines and fair shares, for the next run to load.

    It asks only the collector, and can run while a night does. Without settings it asks the pool that
    CONDOR_CONFIG names.

    \b
    Example: condorlake sample
    """
    settings = options.settings_from(config)
    from ..sources.pool import sampling

    os.umask(settings.umask)
    taken, failures = sampling.sample(data, settings)
    if not taken:
        raise Failure("; ".join(failures))
    for failure in failures:
        complain(failure)
    for line in taken:
        say(line)
    return PARTIAL if failures else 0
