"""Open files that other users wrote, without being led to a device, a FIFO or a third user's file."""

import bz2
import codecs
import errno
import gzip
import io
import lzma
import os
import re
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from ...parsers import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class _FromUtf16(io.RawIOBase):
    """A UTF-16 file as UTF-8. It seeks only forwards. A character that is half written is left out."""

    def __init__(self, file: IO[bytes]) -> None:
        self._text = codecs.getreader("utf-16")(file, "backslashreplace")
        self._ready, self._position = io.BytesIO(), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, block: Any) -> int:
        if not (count := self._ready.readinto(block)):
            self._ready = io.BytesIO(self._text.read(1 << 16).encode())
            count = self._ready.readinto(block)
        self._position += count
        return count

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        wanted = offset + self._position if whence == os.SEEK_CUR else offset
        if whence == os.SEEK_END or wanted < self._position:
            raise io.UnsupportedOperation("UTF-16 text is read only forwards")
        while self._position < wanted and self.read(min(wanted - self._position, 1 << 16)):
            pass
        return self._position


_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    rb"\xfd7zXZ\x00": lzma.LZMAFile,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)": bz2.BZ2File,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.ZstdFile,  # pzstd begins with a frame to skip
    rb"\xff\xfe|\xfe\xff": lambda file: io.BufferedReader(_FromUtf16(file)),  # as PowerShell's > writes
}
# What reading a file can raise, a broken packed file and a limit included.
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, limits.LimitError)
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def printable(path: str) -> str:
    """A path as it is stored: bytes that are not UTF-8 become \\xNN."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def without_linked_folders(path: str) -> str:
    """Resolve symbolic links among a path's folders, so that a file has one name however it was reached.

    A link to the file itself is kept, because the link's owner decides which files it may lead to.
    """
    folder, name = os.path.split(path)
    return os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)


def is_missing(path: str) -> bool:
    """Whether the file is known not to exist. In a folder that may not be searched, that cannot be known."""
    try:
        os.stat(path)
    except (OSError, ValueError) as error:
        return not isinstance(error, PermissionError)
    return False


def explain(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error)


@dataclass
class Opened:
    file: io.BufferedIOBase  # unpacked
    info: os.stat_result
    is_packed: bool  # so its size says nothing of the length of its content
    _unpack_error: BaseException | None = None

    def read_up_to(self, size: int) -> bytes:
        """Read at most `size` bytes. A damaged packed file gives what precedes the damage, and the next call raises."""
        if not self.is_packed:
            return self.file.read(size)
        data = bytearray()
        try:
            while (
                not self._unpack_error
                and len(data) < size
                and (block := self.file.read1(min(size - len(data), 1 << 16)))
            ):
                data += block
        except READ_ERRORS as error:
            self._unpack_error = error
        if self._unpack_error and not data:
            raise self._unpack_error
        return bytes(data)

    def check_unpacked(self, length: int, without_a_record: int = 0) -> None:
        """Refuse a decompression bomb, given the bytes unpacked in all and since the last record ended."""
        free = limits.PACKED_FREE_BYTES
        if self.is_packed and without_a_record > free:
            raise limits.LimitError(f"no record ends within the limit of {free // limits.MIB} MiB")
        if self.is_packed and length > free + limits.PACKED_RATIO * self.info.st_size:
            raise limits.LimitError(
                f"unpacks to more than the limit of {free // limits.MIB} MiB plus {limits.PACKED_RATIO} times its size"
            )


def _require_regular_and_owned(info: os.stat_result, owner: int | None) -> None:
    if not stat.S_ISREG(info.st_mode):
        raise PermissionError("not a regular file")
    if owner is not None and info.st_uid != owner:
        raise PermissionError("belongs to another user than the file or job that names it")


@contextmanager
def open_regular(path: str, owner: int | None) -> Iterator[Opened]:
    """Only a regular file, and only `owner`'s if one is given. gzip, xz, bzip2, zstd and UTF-16 are unpacked."""
    _require_regular_and_owned(os.stat(path), owner)  # merely opening a device can have effects
    # The path may be replaced after that check. So open it without blocking on a FIFO, and check again.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY), "rb") as file:
        info = os.fstat(file.fileno())
        _require_regular_and_owned(info, owner)
        magic = os.pread(file.fileno(), 10, 0)
        unpack = next((unpack for pattern, unpack in _UNPACKERS.items() if re.match(pattern, magic)), None)
        yield Opened(unpack(file) if unpack else file, info, unpack is not None)


def read_whole(path: str, owner: int | None, most: int) -> bytes:
    blocks, length = [], 0
    with open_regular(path, owner) as opened:
        while length <= most and opened.info.st_size <= most and (block := opened.file.read(4 * limits.MIB)):
            blocks.append(block)
            length += len(block)
            opened.check_unpacked(length)
    if max(length, opened.info.st_size) > most:
        raise limits.LimitError(f"larger than the limit of {most // limits.MIB} MiB")
    return b"".join(blocks)


def read_tail(path: str, owner: int | None, most: int) -> bytes:
    """The end of a file, from the start of a line where there is one."""
    with open_regular(path, owner) as opened:
        if opened.is_packed:
            data = read_whole(path, owner, limits.PACKED_FREE_BYTES)[-most - 1 :]
        else:
            opened.file.seek(max(opened.info.st_size - most - 1, 0))
            data = opened.file.read(most + 1)
    return data if len(data) <= most else data.partition(b"\n")[2] or data[1:]
