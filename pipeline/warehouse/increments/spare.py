"""Make the copy of the warehouse that a run loads into, without writing all of it.

The file that a run replaces is kept as the spare, with a digest of each stretch of it. If nobody has it open by the
next run, that run writes into it only the stretches in which the published file differs.
"""

import fcntl
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
import xxhash

from ...lake import disk
from ...tasks import cores

FILE_NAME = ".spare.duckdb"

_DIGESTS_FILE = ".spare.digests"
_STRETCH_BYTES = 256 << 10


class _Digests(msgspec.Struct):
    file: tuple[int, ...]  # by which they are known to be of the spare, as it still is
    stretches: list[int]


def _identity(info: os.stat_result) -> tuple[int, ...]:
    return info.st_ino, info.st_size, info.st_mtime_ns


def _is_unused(file: Path) -> bool:
    """Linux grants a write lease only on a file that no other descriptor has open. Elsewhere nobody can tell."""
    try:
        with file.open("rb") as opened:
            # The lease's usual signal, for when someone opens the file meanwhile, would end this process.
            fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            return os.fstat(opened.fileno()).st_nlink == 1
    except (OSError, AttributeError):
        return False


def _take_spare(data: Path, draft: Path) -> list[int]:
    """Make it the draft and give its digests; or leave no draft, if it cannot be used."""
    with suppress(OSError, ValueError):
        (data / FILE_NAME).replace(draft)
        digests = msgspec.msgpack.decode((data / _DIGESTS_FILE).read_bytes(), type=_Digests)
        if digests.file == _identity(draft.stat()) and _is_unused(draft):
            return digests.stretches
    draft.unlink(missing_ok=True)
    return []


def _catch_up(published: Path, draft: Path, held: list[int], numbers: range) -> list[int]:
    block, digests = memoryview(bytearray(_STRETCH_BYTES)), []
    with published.open("rb") as source, draft.open("r+b") as target:
        source.seek(numbers.start * _STRETCH_BYTES)
        for number in numbers:
            stretch = block[: source.readinto(block)]
            digests.append(xxhash.xxh3_64(stretch).intdigest())
            if number >= len(held) or held[number] != digests[-1]:
                target.seek(number * _STRETCH_BYTES)
                target.write(stretch)
    return digests


def size(data: Path) -> int:
    try:
        return (data / FILE_NAME).stat().st_size
    except OSError:
        return 0


def copy(published: Path, draft: Path) -> None:
    """Afterwards `draft` has the same bytes as `published`, and there is no spare."""
    draft.touch()
    mode, info = draft.stat().st_mode, published.stat()
    held = _take_spare(published.parent, draft)
    if held:
        draft.chmod(mode)
    with draft.open("ab") as file:
        file.truncate(info.st_size)
    numbers = range(-(-info.st_size // _STRETCH_BYTES))
    each = -(-len(numbers) // cores())
    with ThreadPoolExecutor(cores()) as threads:
        shares = threads.map(lambda at: _catch_up(published, draft, held, numbers[at : at + each]), numbers[::each])
        digests = _Digests(_identity(info), [digest for share in shares for digest in share])
    disk.write_whole(published.with_name(_DIGESTS_FILE), msgspec.msgpack.encode(digests))


def keep(published: Path) -> None:
    """Call it just before `published` is replaced."""
    with suppress(OSError):  # some file systems have no links
        os.link(published, published.with_name(FILE_NAME))


def discard(data: Path) -> None:
    (data / FILE_NAME).unlink(missing_ok=True)
