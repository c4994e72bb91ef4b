"""Commands about alarms: `attention`, `silence` and `incidents`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ..errors import Failure, UsageError
from ..reports import formats
from . import options
from .options import command, complain, say
from .reporting import layout_options, most_rows, run_report

_COLUMNS = (
    "urgency", "kind", "topic", "how_many", "what", "detail", "example_jobs", "query", "example_schedds", "alarm_id",
    "state", "first_seen_at", "began_at", "silenced_until", "ended_at",
)  # fmt: skip


@command(
    click.option("--check", is_flag=True, help="Exit 1 if something has urgency 1 and is not silenced."),
    click.option("--new", is_flag=True, help="Only what began, got worse or ended with the latest run."),
    click.option("--until", metavar="TIME", help="The alarms as of this time, such as '2026-03-01 14:00' or 6h (ago)."),
    options.people,
    options.output_format,
    click.option("--limit", type=click.IntRange(0), metavar="N", help="At most so many items; 0 for all."),
)
def attention(
    check: bool,
    new: bool,
    until: str | None,
    form: str,
    limit: int | None,
    data: Path,
    config: Path | None,
    **people: str | None,
) -> int:
    """Say what needs attention, as plain text fit for mail. Exits 1 if there is no warehouse.

    \b
    Example: condorlake attention --check
    """
    settings = options.settings_from(config)
    from ..reports.morning import facts, verdict, words

    fetch = partial(verdict.fetch, most=most_rows(form, limit, 50), only_news=new)
    found = facts.of_folder(data, settings, fetch, None, partial(options.moment, until, is_end=True), **people)
    if form != "table":
        write = formats.write_csv if form == "csv" else formats.write_json
        write(_COLUMNS, ([item.get(name) for name in _COLUMNS] for item in found.items + found.ended))
    elif not new or found.items or found.ended:
        say(words.as_text(found, is_mail=new, **people))
    is_failing = not found.summary["has_warehouse"] or (check and found.summary["urgent"])
    return Failure.exit_status if is_failing else 0


@command(
    click.argument("alarm_id", metavar="[ALARM_ID]", required=False),
    click.option("--for", "length", metavar="LENGTH", help="How long, such as 7d, 12h or 30m."),
    click.option("--reason", metavar="TEXT", help="Why, for whoever reads the alarm."),
    click.option("--end", is_flag=True, help="End the alarm's silence now."),
    click.option("--list", "is_listing", is_flag=True, help="List the silences that hold."),
    options.output_format,
)
def silence(
    alarm_id: str | None,
    length: str | None,
    reason: str | None,
    end: bool,
    is_listing: bool,
    form: str,
    data: Path,
    config: Path | None,
) -> None:
    """Silence an alarm for a time. It is still listed, but is not sent and fails no check.

    `condorlake attention` shows each alarm's id.

    \b
    Example: condorlake silence black_hole-1f3a9c02 --for 7d --reason "the disk is on order"
    """
    is_setting = length is not None and bool(reason and reason.strip())
    if is_setting + end + is_listing != 1 or is_listing == bool(alarm_id) or (length and not is_setting):
        raise UsageError("give ALARM_ID with --for and --reason, or ALARM_ID with --end, or --list alone")
    span, settings = options.length(length) if length is not None else None, options.settings_from(config)
    from ..alarms import silences

    if not alarm_id:
        found = silences.listing(data, settings)
        if form != "table":
            write = formats.write_csv if form == "csv" else formats.write_json
            write(found.columns, (list(row.values()) for row in found.rows))
            return
        for row in found.rows:
            until, since = (formats.cell(row[name]) for name in ("silenced_until", "set_at"))
            say(f"{row['alarm_id']}: {row['what'] or 'not raised now'}")
            say(f"    until {until}, set by {row['set_by']} at {since}: {row['reason']}")
        if not found.rows:
            say("No alarm is silenced.")
        return
    said, warnings = (
        silences.begin(data, settings, alarm_id, span, reason or "") if span else silences.end(data, settings, alarm_id)
    )
    for warning in warnings:
        complain(warning, "warning")
    say(said)


@command(options.scope, layout_options)
def incidents(**given: Any) -> None:
    """When each alarm of urgency 1 or 2 began and ended, whom it hit, and the hours lost.

    \b
    Example: condorlake incidents --since 30d
    """
    run_report("incidents", 50, paths=(), **given)
