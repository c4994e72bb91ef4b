"""What in a data folder is ours. The operator may keep other things there, and those are left alone."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

PREFECT = "prefect"

_NAMES = (
    "lake", "export", "outbox", PREFECT, "warehouse.duckdb", "set-aside*", "report.html", "metrics.prom", ".lock",
    ".umask", ".last-run.json", ".warehouse.json", ".exports.json", ".spare.*", ".unrelated", ".work",
    ".*.draft",
)  # fmt: skip


def at_top(data: Path) -> list[Path]:
    """These may be links, such as to a lake on another disk."""
    return [path for name in _NAMES for path in data.glob(name)]


def walk(top: Path, depth: int = 99) -> Iterator[tuple[str, os.stat_result]]:
    """`top` and what is in it, each folder first. Links inside it, and what cannot be listed, are left out."""
    with suppress(OSError):
        yield str(top), top.stat()
        yield from _inside(str(top), depth)


def _inside(folder: str, depth: int) -> Iterator[tuple[str, os.stat_result]]:
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            with suppress(FileNotFoundError):  # a run that is going has deleted it
                if not entry.is_symlink():
                    yield entry.path, entry.stat()
                    if depth > 1 and entry.is_dir():
                        yield from _inside(entry.path, depth - 1)
