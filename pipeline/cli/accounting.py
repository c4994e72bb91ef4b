"""Commands for hours, capacity and shares."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from ..errors import PARTIAL, Failure, UsageError
from . import options, reporting
from .options import command, complain, say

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
    "gpu_model": "gpu_model",
}


def _month(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])", text):
        raise UsageError(f'"{text}" is not a month; write it as 2026-11')
    return text


def _columns(words: tuple[str, ...]) -> list[str]:
    known = _DIMENSIONS | {column: column for column in _DIMENSIONS.values()}
    names = [name for word in words for name in word.lower().replace(",", " ").split()] or ["group", "user"]
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f'hours cannot be split by "{unknown[0]}"; choose from {", ".join(_DIMENSIONS)}')
    return list(dict.fromkeys(known[name] for name in names))


@command(
    click.option(
        "--month", metavar="YYYY-MM", callback=_month, help="Only this month, in place of --since and --until."
    ),
    click.option(
        "--by", multiple=True, metavar="DIMENSION...", help=f"Any of {', '.join(_DIMENSIONS)}; by default group user."
    ),
    click.argument("more", nargs=-1, metavar=""),
    reporting.report_options,
)
def usage(month: str | None, by: tuple[str, ...], more: tuple[str, ...], **given: Any) -> None:
    """Core- and GPU-hours, on the days on which they were used, and how full the pool was.

    \b
    Example: condorlake usage --month 2026-11 --by group user
    """
    if more and not by:
        raise UsageError(f'usage takes no "{more[0]}" without --by; it reads the warehouse, so `ingest` files first')
    if month is not None:
        if given["since"] or given["until"]:
            raise UsageError("give --month, or --since and --until, but not both")
        given |= {"since": month, "until": month}
    dimensions = _columns(by + more)
    reporting.run_report("usage", None, prepare=lambda _: {"dimensions": dimensions}, paths=(), **given)


@command(
    click.option("--month", required=True, metavar="YYYY-MM", callback=_month, help="The month."),
    options.people,
    click.option("--output", type=options.PATH, metavar="FILE", help="Write a printable HTML page to this file."),
    reporting.layout_options,
)
def statement(month: str, output: Path | None, form: str, section: str | None, limit: int | None, **where: Any) -> None:
    """A month's use, waits and charges, and how far the records cover it.

    With --group or --owner, it can be handed to them: it has nobody else's names or figures, only the pool's totals.

    \b
    Example: condorlake statement --month 2026-11 --group bio --output bio.html
    """
    if output:
        reporting.check_output(output, where["data"], where["config"])
        if form != "table" or section:
            raise UsageError(
                "--output writes the whole statement as HTML; for CSV or JSON, redirect the output instead"
            )
    from ..reports import sections, two_cores
    from ..reports.statement import figures

    files, most = sections.files("statement"), reporting.most_rows(form, limit, None)
    with reporting.database((), (), since=month, until=month, **where) as db:
        figures.add(db, options.settings_from(where["config"]))
        # A limit must not hide a doubt about the figures.
        fetched = two_cores.run(
            db,
            list(files.values()),
            lambda own, file: sections.fetch_one(own, file, None if file == files["basis"] else most),
        )
        found = dict(zip(files, fetched, strict=True))
        if output:
            from ..reports.statement import page

            page.write(db, found, output)
    if output:
        say(f"Wrote {output}.")
    else:
        reporting.show("statement", found, form, section)
        sys.stdout.flush()
    if output or form != "table" or section:
        for row in found["basis"].rows:
            if row["is_warning"]:
                complain(row["sentence"], "warning")


@command()
def sample(data: Path, config: Path | None) -> int:
    """Note the pool's machines and fair shares, for the next run to load.

    It asks only the collector, and can run while a night does. Without settings it asks the pool that
    CONDOR_CONFIG names.

    \b
    Example: condorlake sample
    """
    settings = options.settings_from(config)
    from .. import data_folder
    from ..sources.pool import sampling

    data_folder.prepare(data, settings)
    taken, failures = sampling.sample(data, settings)
    if not taken:
        raise Failure("; ".join(failures))
    for failure in failures:
        complain(failure)
    for line in taken:
        say(line)
    return PARTIAL if failures else 0
