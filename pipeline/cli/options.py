"""Options and messages that commands share."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import click

from ..errors import UsageError
from ..reports.formats import harmless

if TYPE_CHECKING:
    from ..config import Settings

Decorator = Callable[[Callable[..., Any]], Any]

PATH = click.Path(path_type=Path, resolve_path=True)
EXISTING = click.Path(path_type=Path, exists=True)
_TIME_HELP = "A time such as 2026-03-01, '2026-03-01 14:00' or 7d (that long ago; also h, m)."
_UNITS = {"d": "days", "h": "hours", "m": "minutes"}


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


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
    )


output_format = click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
timezone = click.option("--timezone", metavar="ZONE", help="The zone of time stamps that name none in these files.")
time_range = together(
    click.option("--since", metavar="TIME", help=_TIME_HELP),
    click.option("--until", metavar="TIME", help="Likewise; a date alone takes in that whole day."),
)
schedd = click.option("--schedd", metavar="NAME", help="Only this schedd.")
scope = together(
    time_range,
    schedd,
    click.option("--owner", metavar="NAME", help="Only this owner."),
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
        at = datetime.fromisoformat(text)
    except (ValueError, OverflowError):
        raise UsageError(f'"{text}" is not a time; write 2026-03-01, "2026-03-01 14:00" or 7d') from None
    if is_end and len(text) <= len("2026-03-01"):
        at += timedelta(days=1, microseconds=-1)
    return at if at.tzinfo else at.replace(tzinfo=ZoneInfo(zone))


def say(message: str) -> None:
    click.echo(harmless(message))


def complain(message: str, level: str = "error") -> None:
    click.echo(f"condorlake: {level}: {harmless(' '.join(message.splitlines()))}", err=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """A spinner with the latest step, on a terminal only."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    class Spinner(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            status.update(Text(harmless(record.getMessage()), no_wrap=True, overflow="ellipsis"))

    progress, handler = logging.getLogger("condorlake.progress"), Spinner()
    with Console(stderr=True).status("Starting") as status:
        progress.addHandler(handler)
        try:
            yield
        finally:
            progress.removeHandler(handler)
