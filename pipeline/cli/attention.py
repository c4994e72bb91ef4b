"""`attention`."""

from pathlib import Path

import click

from ..errors import Failure
from ..reports import formats
from . import options
from .options import command, say

_COLUMNS = ("urgency", "kind", "topic", "how_many", "what", "detail", "example_jobs", "query")


@command(
    click.option("--check", is_flag=True, help="Exit 1 if something has urgency 1."),
    click.option("--owner", metavar="NAME", help="Only this owner or accounting user."),
    options.output_format,
    click.option("--limit", type=click.IntRange(0), metavar="N", help="At most so many items; 0 for all."),
)
def attention(check: bool, owner: str | None, form: str, limit: int | None, data: Path, config: Path | None) -> int:
    """Say what needs attention, as plain text fit for mail. Exits 1 if there is no warehouse.

    \b
    Example: condorlake attention --check
    """
    settings = options.settings_from(config)
    from ..reports.morning import facts, verdict
    from .reporting import most_rows

    found = facts.of_folder(data, settings, lambda db: verdict.fetch(db, most_rows(form, limit, 50)), owner=owner)
    if form == "table":
        say(verdict.as_text(found, owner))
    else:
        write = formats.write_csv if form == "csv" else formats.write_json
        write(_COLUMNS, ([item[name] for name in _COLUMNS] for item in found.items))
    is_failing = not found.summary["has_warehouse"] or (check and found.summary["urgent"])
    return Failure.exit_status if is_failing else 0
