"""Record how the last run ended. That has a file of its own, because a failed run leaves the warehouse as it was."""

import fcntl
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from ...lake import disk

FILE_NAME = ".last-run.json"
LOCK_NAME = ".lock"
STOPPED = "it was stopped or killed before it ended"

Status = Literal["done", "partial", "failed"]


class LastRun(msgspec.Struct, frozen=True):
    command: str
    ended_at: float
    status: Status
    error: str | None = None  # why it failed; for a partial run, only errors other than failed sources


class Started(msgspec.Struct, frozen=True):
    command: str
    at: float


class Runs(msgspec.Struct, frozen=True):
    last: LastRun | None = None
    under_way: Started | None = None


_own_starts: set[Started] = set()


@contextmanager
def _probe_lock(data: Path) -> Iterator[bool]:
    """Yields whether a run holds the data folder's lock. If none does, none can take it until the block ends."""
    try:
        lock = (data / LOCK_NAME).open("rb")
    except (FileNotFoundError, NotADirectoryError):
        yield False
        return
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            is_held = False
        except BlockingIOError:
            is_held = True
        yield is_held


def _read(data: Path, may_be_running: bool) -> Runs:
    try:
        runs = msgspec.json.decode((data / FILE_NAME).read_bytes(), type=Runs)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return Runs()
    if (started := runs.under_way) and not may_be_running:
        return Runs(LastRun(started.command, started.at, "failed", STOPPED))
    return runs


def read(data: Path) -> Runs:
    """The last run, and any that is under way. A run that recorded no end, and no longer holds the lock, has failed."""
    with _probe_lock(data) as is_held:
        return _read(data, is_held)


def is_end_unrecorded(data: Path, since: float) -> bool:
    """Whether it falls to this process to record a failure: no run has ended since `since`, and no other is running."""
    recorded = _read(data, may_be_running=True)
    if recorded.under_way:
        return recorded.under_way in _own_starts or not read(data).under_way
    return not recorded.last or recorded.last.ended_at < since


def record_start(data: Path, command: str) -> None:
    """The caller holds the lock."""
    _own_starts.add(started := Started(command, time.time()))
    disk.write_whole(data / FILE_NAME, msgspec.json.encode(Runs(_read(data, may_be_running=False).last, started)))


def ended_now(command: str, status: Status, errors: Sequence[str]) -> LastRun:
    error = "; ".join(errors).encode(errors="backslashreplace").decode()  # a file's name need not be UTF-8
    return LastRun(command, time.time(), status, error or None)


def encoded(run: LastRun) -> bytes:
    return msgspec.json.encode(Runs(run))


def record_end(data: Path, run: LastRun) -> None:
    disk.write_whole(data / FILE_NAME, encoded(run))
