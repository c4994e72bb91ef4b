"""Open files that other people wrote."""

import errno
import gzip
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from ..parsers import limits

# What reading a file can raise, a broken gzip file and a limit included.
READ_ERRORS = (OSError, EOFError, zlib.error, limits.LimitError)
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def printable(path: str) -> str:
    """A path as it is stored: bytes that are not UTF-8 become \\xNN."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def explain(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error)


def _check(info: os.stat_result, owner: int | None) -> None:
    if not stat.S_ISREG(info.st_mode):
        raise PermissionError("not a regular file")
    if owner is not None and info.st_uid != owner:
        raise PermissionError("belongs to another user than the file or job that names it")


@contextmanager
def open_regular(path: str, owner: int | None) -> Iterator[tuple[BinaryIO, os.stat_result]]:
    """Only a regular file, and only `owner`'s if one is given. gzip is unpacked."""
    _check(os.stat(path), owner)  # merely opening a device can have effects
    # The path may be swapped after that look: so do not wait on a FIFO, and look again at what was opened.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY), "rb") as file:
        info = os.fstat(file.fileno())
        _check(info, owner)
        is_gzip = os.pread(file.fileno(), 2, 0) == b"\x1f\x8b"
        yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if is_gzip else file, info


def is_packed(file: BinaryIO) -> bool:
    return isinstance(file, gzip.GzipFile)


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """Of a broken gzip file, what comes before the break; the next call then raises."""
    if not isinstance(file, gzip.GzipFile):
        return file.read(size)
    data = bytearray()
    try:
        while len(data) < size and (block := file.read1(size - len(data))):
            data += block
    except (EOFError, zlib.error):
        if not data:
            raise
    return bytes(data)


def check_unpacked(length: int, info: os.stat_result, without_a_record: int = 0) -> None:
    if without_a_record > limits.GZIP_FREE_BYTES:
        raise limits.LimitError(f"no record ends within the limit of {limits.GZIP_FREE_BYTES // limits.MIB} MiB")
    if length > limits.GZIP_FREE_BYTES + limits.GZIP_RATIO * info.st_size:
        raise limits.LimitError(
            f"unpacks to more than the limit of {limits.GZIP_FREE_BYTES // limits.MIB} MiB"
            f" plus {limits.GZIP_RATIO} times its size"
        )


def read_whole(path: str, owner: int | None, most: int) -> bytes:
    blocks, length = [], 0
    with open_regular(path, owner) as (file, info):
        while length <= most and info.st_size <= most and (block := file.read(4 * limits.MIB)):
            blocks.append(block)
            length += len(block)
            check_unpacked(length, info)
    if max(length, info.st_size) > most:
        raise limits.LimitError(f"larger than the limit of {most // limits.MIB} MiB")
    return b"".join(blocks)


def read_tail(path: str, owner: int | None, most: int) -> bytes:
    """The end of a file, from the start of a line where there is one."""
    with open_regular(path, owner) as (file, info):
        if is_packed(file):
            data = read_whole(path, owner, limits.GZIP_FREE_BYTES)[-most - 1 :]
        else:
            file.seek(max(info.st_size - most - 1, 0))
            data = file.read(most + 1)
    return data if len(data) <= most else data.partition(b"\n")[2] or data[1:]
