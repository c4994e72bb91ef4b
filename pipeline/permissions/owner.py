"""Keep root from locking a data folder's owner out, and tell an owner who is locked out how to get back in."""

import os
import pwd
import shlex
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import Failure, UsageError
from . import entries


def of(data: Path) -> int | None:
    """The account that runs condorlake here: the lake's owner, or before the first run the folder's."""
    for path in (data / "lake", data):
        with suppress(OSError):
            return path.stat().st_uid
    return None


def _name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def _run_as(uid: int) -> str:
    name = _name(uid)
    return f"run the command as {name}, with `sudo -u {shlex.quote(f'#{name}' if name.isdigit() else name)}`"


def _chown(data: Path, uid: int) -> str:
    """chown does not follow links, so where one of ours leads is named too."""
    folders = [data, *(path.resolve() for path in entries.at_top(data) if path.is_symlink())]
    return f"`sudo chown -R {shlex.join([_name(uid), *map(str, folders)])}`"


def would_be_locked_out(data: Path) -> bool:
    """Whether this is root in another account's data folder."""
    return os.geteuid() == 0 and of(data) not in (0, None)


def _is_usable(path: str, info: os.stat_result) -> bool:
    """A file is replaced, not written to, unless it is a lock or a database of Prefect's."""
    is_written = os.path.basename(path).startswith((".lock", "prefect.db", "server.log"))
    needed = os.R_OK | os.W_OK | os.X_OK if stat.S_ISDIR(info.st_mode) else os.R_OK | (os.W_OK if is_written else 0)
    return os.access(path, needed, effective_ids=True)


def _require_not_locked_out(data: Path) -> None:
    me = os.geteuid()
    if me == 0 or of(data) != me:
        return
    for top in entries.at_top(data):
        # The export's files are many, and are replaced if they cannot be read.
        for path, info in entries.walk(top, 1 if top.name == "export" else 2):
            if info.st_uid != me and not _is_usable(path, info):
                other = _name(info.st_uid)
                raise Failure(
                    f"{path}: belongs to {other}, because a command was run here as {other};"
                    f" take the folder back with {_chown(data, me)}"
                )


def require_fit_to_write(data: Path) -> None:
    """Call it before anything is written. Raises Failure for root in another's folder, and for an owner locked out."""
    if would_be_locked_out(data):
        owner = of(data) or 0
        raise Failure(
            f"{data}: belongs to {_name(owner)}, who would be locked out of what root writes there; {_run_as(owner)},"
            f" or make the folder root's for good with {_chown(data, 0)}"
        )
    _require_not_locked_out(data)


def _is_denied(data: Path, error: Exception) -> bool:
    if isinstance(error, PermissionError):
        return Path(str(error.filename)).is_relative_to(data)
    # DuckDB's errors do not have a type for it.
    return any(os.path.exists(path) and not os.access(path, os.R_OK) for path in (data, data / "lake"))


@contextmanager
def explained(data: Path) -> Iterator[None]:
    """If the block fails because of who owns what in the data folder, say that instead."""
    try:
        yield
    except UsageError:
        raise
    except (Failure, OSError) as error:
        _require_not_locked_out(data)
        owner, me = of(data), os.geteuid()
        if owner is not None and owner != me and _is_denied(data, error):
            raise Failure(
                f"{data}: permission denied, because its files belong to {_name(owner)}; {_run_as(owner)},"
                f" or if the folder should be yours, take it with {_chown(data, me)}"
            ) from None
        raise
