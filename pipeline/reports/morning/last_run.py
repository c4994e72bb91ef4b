"""How the last run ended. It is kept beside the warehouse, because a run that fails changes nothing in that."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from ...lake import disk

FILE_NAME = ".last-run.json"

Status = Literal["done", "partial", "failed"]


class LastRun(msgspec.Struct, frozen=True):
    command: str
    ended_at: float
    status: Status
    error: str | None = None  # why it failed; of a partial run, what went wrong other than a source


class Started(msgspec.Struct, frozen=True):
    command: str
    at: float
    pid: int


class Runs(msgspec.Struct, frozen=True):
    last: LastRun | None = None
    under_way: Started | None = None


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)  # another account's process
    return True


def read(data: Path) -> Runs:
    """A run whose process is gone, and that recorded no end, has failed."""
    try:
        runs = msgspec.json.decode((data / FILE_NAME).read_bytes(), type=Runs)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return Runs()
    if (started := runs.under_way) and not _is_alive(started.pid):
        return Runs(LastRun(started.command, started.at, "failed", "it was stopped or killed before it ended"))
    return runs


def record_start(data: Path, command: str) -> None:
    runs = Runs(read(data).last, Started(command, time.time(), os.getpid()))
    disk.write_whole(data / FILE_NAME, msgspec.json.encode(runs))


def ended_now(command: str, status: Status, errors: Sequence[str]) -> LastRun:
    error = "; ".join(errors).encode(errors="backslashreplace").decode()  # a file's name need not be UTF-8
    return LastRun(command, time.time(), status, error or None)


def record_end(data: Path, run: LastRun) -> None:
    disk.write_whole(data / FILE_NAME, msgspec.json.encode(Runs(run)))
