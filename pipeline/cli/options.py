"""Options and messages that commands share."""

import logging
import re
import sys
from calendar import monthrange
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import click

from ..errors import UsageError
from ..permissions import owner
from ..reports.formats import escape_controls

if TYPE_CHECKING:
    from ..config import Settings

Decorator = Callable[[Callable[..., Any]], Any]

# Click would only say that a path is not readable. `owner.explained` also says why, and what to do.
PATH = click.Path(path_type=Path, resolve_path=True, readable=False)
EXISTING = click.Path(path_type=Path, exists=True)
_TIME_HELP = "A time such as 2026-03, 2026-03-01, '2026-03-01 14:00', yesterday or 7d (that long ago; also h, m)."
_UNITS = {"d": "days", "h": "hours", "m": "minutes"}
_DAYS_AGO = {"today": 0, "yesterday": 1}
MONTH = r"\d{4}-\d\d"


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _explaining_permissions(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def run(**given: Any) -> Any:
        with owner.explained(given["data"]):
            return function(**given)

    return run


def command(*decorators: Decorator) -> Decorator:
    """A command, with the two options that all of them take."""
    return together(
        click.command(),
        *decorators,
        click.option("--data", type=PATH, default="data", metavar="DIR", help="The data folder.", show_default=True),
        click.option(
            "--config",
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="The settings; by default ./condorlake.toml, if it exists.",
        ),
        _explaining_permissions,
    )


output_format = click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
timezone = click.option("--timezone", metavar="ZONE", help="The zone of time stamps that name none in these files.")
time_range = together(
    click.option("--since", metavar="TIME", help=_TIME_HELP),
    click.option("--until", metavar="TIME", help="Likewise; a day or a month is taken in whole."),
)
schedd = click.option("--schedd", metavar="NAME", help="Only this schedd.")


def _name(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """A script whose variable is empty must not get everyone's jobs, or nobody's."""
    if value is not None and not value.strip():
        raise click.BadParameter("the name is empty")
    return value and value.strip()


group = click.option(
    "--group", "acct_group", metavar="NAME", callback=_name, help="Only this accounting group and its subgroups."
)
people = together(
    click.option("--owner", metavar="NAME", callback=_name, help="Only this owner or accounting user."), group
)
scope = together(
    time_range,
    schedd,
    people,
    click.option("--dag", metavar="PATH", help="Only this DAG file, or the DAGs in this folder."),
)


def settings_from(file: Path | None, zone: str | None = None) -> "Settings":
    from .. import config

    if zone is not None:
        config.check_zone(zone, "--timezone")
    return config.load(file)


def moment(text: str | None, zone: str, is_end: bool = False) -> datetime | None:
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"(\d+)([dhm])", text):
            return datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        if re.fullmatch(r"\d{9,10}", text):
            return datetime.fromtimestamp(int(text), UTC)
        if text.lower() in _DAYS_AGO:
            text = str(datetime.now(ZoneInfo(zone)).date() - timedelta(_DAYS_AGO[text.lower()]))
        is_month = re.fullmatch(MONTH, text)
        at = datetime.fromisoformat(f"{text}-01" if is_month else text)
        if is_end and len(text) <= len("2026-03-01"):
            # Counted back from the next midnight, because a day's last hour may come twice.
            at += timedelta(days=monthrange(at.year, at.month)[1] if is_month else 1)
            return at.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC) - timedelta(microseconds=1)
    except (ValueError, OverflowError):
        examples = '2026-03, 2026-03-01, "2026-03-01 14:00", yesterday or 7d'
        raise UsageError(f'"{text}" is not a time; write {examples}') from None
    return at if at.tzinfo else at.replace(tzinfo=ZoneInfo(zone))


def length(text: str) -> timedelta:
    found = re.fullmatch(r"(\d{1,5})([dhm])", text.strip().lower())
    if not found or not int(found[1]):
        raise UsageError(f'"{text}" is not a length of time; write 7d, 12h or 30m')
    return timedelta(**{_UNITS[found[2]]: int(found[1])})


def say(message: str) -> None:
    click.echo(escape_controls(message))


def complain(message: str, level: str = "error") -> None:
    click.echo(f"condorlake: {level}: {escape_controls(' '.join(message.splitlines()))}", err=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """The latest step, on a terminal only; with a bar while a step says how far it has got."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn
    from rich.table import Column

    class Shown(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            # Once it has had a total, a task of Rich's cannot go back to having none.
            for task in display.task_ids:
                display.remove_task(task)
            share = getattr(record, "share", None)
            display.add_task(
                escape_controls(record.getMessage()), total=share and 1000, completed=int(1000 * (share or 0))
            )

    words = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    display = Progress(SpinnerColumn(), BarColumn(20), words, console=Console(stderr=True), transient=True, expand=True)
    progress, handler = logging.getLogger("condorlake.progress"), Shown()
    with display:
        display.add_task("Starting", total=None)
        progress.addHandler(handler)
        try:
            yield
        finally:
            progress.removeHandler(handler)
