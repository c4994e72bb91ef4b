"""Make the setting `umask` hold for a data folder: for what is written from now on, and for what is already there.

The folder remembers the setting in a file, so that a command that is run without the settings does not undo it.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path

from . import entries, owner

PRIVATE = 0o077

_FILE_NAME = ".umask"
_APPLIED = "applied"  # follows the number in that file once everything has its mode
_KEYS = ("lake/pseudonym-key", "lake/forgotten.json")  # with these, a guessed name can be tested against a stand-in
_NOT_FOR_OTHERS = 0o007


def _remembered(data: Path) -> tuple[int | None, bool]:
    try:
        number, *rest = (data / _FILE_NAME).read_text().split()
        return int(number, 8) & PRIVATE, rest == [_APPLIED]
    except (OSError, ValueError):
        return None, False


def _of_last_run(data: Path) -> int:
    """For a folder of an earlier release, which remembers nothing: what its lake and its last run both allowed."""
    try:
        of_lake, of_file = ((data / name).stat().st_mode for name in ("lake", ".last-run.json"))
    except OSError:
        return PRIVATE
    may_enter = (of_file & 0o044) >> 2
    return PRIVATE & ~(of_lake & (of_file | may_enter))


def in_force(data: Path, umask: int | None) -> int:
    """The setting; without it, what it last was in this folder. A new folder is private."""
    umask = _remembered(data)[0] if umask is None else umask
    return _of_last_run(data) if umask is None else umask


def _mode(info: os.stat_result, umask: int) -> int:
    """Group and others may do what the owner may, less the umask. So the warehouse stays read-only."""
    mode = stat.S_IMODE(info.st_mode)
    owners = mode >> 6 & 0o7
    return mode & ~0o077 | (owners << 3 | owners) & ~umask


def _set(path: str | Path, info: os.stat_result, umask: int) -> None:
    if info.st_uid == os.geteuid() and (mode := _mode(info, umask)) != stat.S_IMODE(info.st_mode):
        with suppress(FileNotFoundError):
            os.chmod(path, mode)


def guard_secrets(data: Path) -> None:
    """Whatever the umask, Prefect's folder is only for the owner, and the lake's keys at most also for the group."""
    keys = dict.fromkeys((data / name for name in _KEYS), _NOT_FOR_OTHERS)
    for path, umask in (keys | {data / entries.PREFECT: PRIVATE}).items():
        with suppress(OSError):
            if (mode := path.stat().st_mode) & umask:
                path.chmod(mode & ~umask)


def _apply(data: Path, umask: int, has_lock: bool) -> None:
    # A lake that was restored from a backup may have other modes than the one that it replaced.
    lake = data / "lake"
    is_lake_right = not lake.exists() or _mode(info := lake.stat(), umask) == stat.S_IMODE(info.st_mode)
    if _remembered(data) == (umask, True) and is_lake_right:
        return
    (data / _FILE_NAME).write_text(f"{umask:03o}\n")
    for top in entries.at_top(data):
        for path, info in entries.walk(top) if top.name != entries.PREFECT else ():
            _set(path, info, umask | _NOT_FOR_OTHERS if path.endswith(_KEYS) else umask)
    _set(data, data.stat(), umask)
    # Without the lock, a run that began under the old umask may still be writing.
    if has_lock:
        (data / _FILE_NAME).write_text(f"{umask:03o} {_APPLIED}\n")


def apply(data: Path, umask: int | None, has_lock: bool = False) -> None:
    """Change what is in the folder, if the setting has changed. Only the folder's owner does that."""
    if owner.of(data) == os.geteuid() and os.access(data, os.W_OK, effective_ids=True):
        guard_secrets(data)
        if umask is not None:
            _apply(data, umask, has_lock)
