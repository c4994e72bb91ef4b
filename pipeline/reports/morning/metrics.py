"""metrics.prom, in Prometheus's text format. Each file of sql/reports/metrics/ gives one or more gauges.

A file's rows have the columns `metric`, `help` and `value`, and any others are labels. A NULL value is left out.
"""

from pathlib import Path

from ...config import Settings
from ...lake import disk
from ...warehouse.connection import Connection
from .. import sections
from ..formats import escape_controls
from ..sections import Row
from . import facts
from .failure import METRICS_NAME
from .last_run import LastRun

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def _labels(row: Row) -> str:
    labels = {name: value for name, value in row.items() if name not in ("metric", "help", "value")}
    pairs = [
        f'{name}="{escape_controls(str(own)).translate(_ESCAPES)}"' for name, own in labels.items() if own is not None
    ]
    return "{" + ",".join(pairs) + "}" if pairs else ""


def render(db: Connection) -> str:
    """`facts.add` has been called on the database."""
    facts.add_alarms(db)
    gauges: dict[str, list[str]] = {}
    for section in sections.fetch(db, "metrics").values():
        for row in (row for row in section.rows if row["value"] is not None):
            name = f"condorlake_{row['metric']}"
            lines = gauges.setdefault(name, [f"# HELP {name} {row['help']}", f"# TYPE {name} gauge"])
            lines.append(f"{name}{_labels(row)} {float(row['value']):.15g}")
    return "".join(f"{line}\n" for lines in gauges.values() for line in lines)


def write(data: Path, settings: Settings, ended: LastRun | None) -> None:
    disk.write_whole(data / METRICS_NAME, facts.of_folder(data, settings, render, ended).encode())
