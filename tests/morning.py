"""Read what the page, `attention` and metrics.prom say, and make up jobs for them."""

import html
import re
from pathlib import Path

from condorlake.reports import page
from tests.helpers import UTC, finished


def ran(cluster, proc, ended, seconds=100, waited=10, **attributes):
    """The history record of a job that held a slot for so many seconds."""
    started = ended - seconds
    times = {
        "QDate": started - waited,
        "JobStartDate": started,
        "JobCurrentStartDate": started,
        "CompletionDate": ended,
    }
    return finished(cluster, proc, NumJobStarts=1, RemoteWallClockTime=seconds, **times | attributes)


def metrics(data="data"):
    """Each series, as written and less its prefix, with its value."""
    lines = (line for line in Path(data, "metrics.prom").read_text().splitlines() if not line.startswith("#"))
    return {name.removeprefix("condorlake_"): float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}


def opening(file="data/report.html"):
    """The words of the page's verdict and its items."""
    body = re.search(r'(?s)<div id="verdict".*?(?=<nav|<h2 id=|\Z)', Path(file).read_text())[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def fresh_opening(data="data"):
    return opening(page.write_nightly(Path(data).resolve(), UTC))
