"""Mark the page and the metrics as failed when a run is stopped, or fails before it begins.

Otherwise they would go on saying that all is well. The settings may be unreadable and the process is about to exit, so
nothing is queried: the verdict is replaced in the existing page, and the run's status in the existing metrics.
"""

import html
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from ... import stopping
from ...errors import Failure
from ...lake import disk
from ...permissions import owner
from . import last_run
from .last_run import LastRun

PAGE_NAME, METRICS_NAME = "report.html", "metrics.prom"

_VERDICT = "The last run failed. Act now."
_BARE_PAGE = '<!doctype html><meta charset="utf-8"><title></title><div id="verdict"></div>'
_HARVEST_ALARMS = 'alarms{kind="harvest",urgency="1"}'


def _failed_page(page: str, ended: LastRun) -> str:
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(ended.ended_at))
    words = f"The run of {when} failed: {ended.error}. Anything below is from an earlier run."
    verdict = f'<div id="verdict" class="urgent"><h1>{_VERDICT}</h1><p>{html.escape(words)}</p></div>'
    page = re.sub(r"<title>.*?</title>", f"<title>{_VERDICT}</title>", page, count=1)
    return re.sub(r'(?s)<div id="verdict".*?</div>', lambda _: verdict, page, count=1)


def _failed_metrics(text: str, ended: LastRun) -> str:
    values = {"last_run_timestamp_seconds": int(ended.ended_at), "last_run_success": 0}
    values |= {f'last_run_status{{status="{own}"}}': int(own == "failed") for own in ("done", "partial", "failed")}
    for series, value in values.items():
        text = re.sub(rf"(?m)^(condorlake_{re.escape(series)}) .*", rf"\1 {value}", text)
    return text.replace(f"{_HARVEST_ALARMS} 0\n", f"{_HARVEST_ALARMS} 1\n")


def _record_failure(data: Path, command: str, since: float, error: str) -> None:
    """Does nothing if there is no lake yet. Each file keeps its mode, since the setting `umask` may be unknown."""
    ended, page, metrics = last_run.ended_now(command, "failed", [error]), data / PAGE_NAME, data / METRICS_NAME

    def write(file: Path, content: bytes) -> None:
        disk.write_whole(file, content, mode=(file if file.exists() else data / "lake").stat().st_mode & 0o666)

    # What stopped the run, such as a full disk, may stop this too; the run's own error is the one to report.
    with suppress(OSError):
        if owner.would_be_locked_out(data) or not (data / "lake").exists():
            return
        if not last_run.is_end_unrecorded(data, since):
            return
        if command == "nightly":
            write(page, _failed_page(page.read_text("utf-8") if page.exists() else _BARE_PAGE, ended).encode())
        if metrics.exists():
            write(metrics, _failed_metrics(metrics.read_text("utf-8"), ended).encode())
        write(data / last_run.FILE_NAME, last_run.encoded(ended))


@cache
def _record_failure_on_stop(data: Path, command: str) -> None:
    stopping.on_stop(partial(_record_failure, data, command, time.time(), last_run.STOPPED))


@contextmanager
def told(data: Path, command: str) -> Iterator[None]:
    """Record a failure or a stop inside the block. Wrap the whole of a run in it, from reading the settings on."""
    since = time.time()
    _record_failure_on_stop(data, command)
    try:
        yield
    except (Failure, OSError) as error:
        if not stopping.is_requested():
            _record_failure(data, command, since, str(error))
        raise
