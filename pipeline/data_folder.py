"""What every command that writes to a data folder does first."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import filelock

from .config import Settings
from .errors import Failure
from .export import pseudonyms
from .lake import audit, privacy, staging
from .lake.store import Contents, Lake
from .permissions import modes, owner
from .reports.morning.last_run import LOCK_NAME
from .warehouse import build_info

_WAIT_SECONDS = 1  # a report holds the lock for a moment, to learn whether a run is at work


def require_lake(data: Path) -> None:
    if not Lake(data / "lake").exists:
        raise Failure(f"{data}: nothing was harvested here; name another folder with --data")


def _begin_writing(data: Path, settings: Settings) -> None:
    owner.require_fit_to_write(data)
    os.umask(modes.in_force(data, settings.umask))


def prepare(data: Path, settings: Settings) -> None:
    """For a command that writes without the lock: refuse the wrong account, and make the setting `umask` hold."""
    _begin_writing(data, settings)
    modes.apply(data, settings.umask)


@contextmanager
def locked(data: Path, settings: Settings) -> Iterator[ExitStack]:
    """Take the data folder's lock, so that only one run writes at a time. Yields a stack for the run's own clean-up.

    The system releases the lock when the process ends, even if it is killed.
    """
    _begin_writing(data, settings)
    data.mkdir(parents=True, exist_ok=True)
    with owner.explained(data), ExitStack() as cleanup:
        try:
            cleanup.enter_context(filelock.FileLock(data / LOCK_NAME, timeout=_WAIT_SECONDS, thread_local=False))
        except filelock.Timeout:
            raise Failure(f"{data}: another condorlake run is writing here; wait for it to end") from None
        modes.apply(data, settings.umask, has_lock=True)
        cleanup.callback(modes.guard_secrets, data)  # the run may write a key
        staging.empty(data / "lake")
        cleanup.callback(staging.empty, data / "lake")
        yield cleanup


def open_lake(data: Path) -> tuple[Lake, Contents]:
    """The lake, ready to be written to. Raises Failure, having changed nothing, if it may be half restored."""
    lake = Lake(data / "lake")
    contents = lake.read()
    found = audit.examine(lake, contents)
    audit.require_sound(lake, contents, found)
    if reason := build_info.mismatch(data, contents.state):
        raise Failure(f"{reason}. Nothing was changed")
    audit.delete_spare(lake, contents, found, build_info.settled_through(data, contents.state))
    lake.begin(contents)
    return lake, contents


def settle_privacy(data: Path, settings: Settings) -> privacy.Privacy:
    """Work out the privacy settings in force, and store them in the lake.

    If pseudonyms have just been turned on, exported files that have real names are deleted.
    """
    lake = Lake(data / "lake")
    in_force = privacy.in_force(lake, settings)
    if in_force.pseudonymise and not privacy.remembered(lake).pseudonymise:
        pseudonyms.remove_clear_files(data / "export")
    privacy.remember(lake, in_force)
    return in_force
