"""What each export last wrote, so that the next need look only at the days that have changed since.

Receipts are kept in the data folder. Without one, an export works out every row and compares.
"""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from ..lake import disk

FILE_NAME = ".exports.json"


class Receipt(msgspec.Struct, frozen=True):
    """Of one table's folder."""

    fingerprint: str  # of how the relation is defined, its columns and the key of pseudonyms
    loaded_through: int
    files: dict[str, tuple[int, int]]  # the size and time of each, by its name less .parquet
    has_pseudonyms: bool = False
    versions: dict[str, str] = {}  # of each part, if the relation is exported in ranges


def listing(folder: Path) -> dict[str, tuple[int, int]]:
    if not folder.is_dir():
        return {}
    with os.scandir(folder) as entries:  # several times as fast as pathlib, on years of files
        infos = {own.name.removesuffix(".parquet"): own.stat() for own in entries if own.name.endswith(".parquet")}
    return {name: (info.st_size, info.st_mtime_ns) for name, info in infos.items()}


def _all(data: Path) -> dict[str, dict[str, Receipt]]:
    try:
        return msgspec.json.decode((data / FILE_NAME).read_bytes(), type=dict[str, dict[str, Receipt]])
    except (OSError, ValueError):
        return {}


def folders(data: Path) -> list[str]:
    """Where this data folder has been exported to."""
    return list(_all(data))


def read(data: Path, output: Path) -> dict[str, Receipt]:
    return _all(data).get(str(output), {})


def write(data: Path, output: Path, receipts: dict[str, Receipt]) -> None:
    kept = {folder: own for folder, own in _all(data).items() if os.path.isdir(folder)}
    with suppress(OSError, UnicodeError):  # an analyst may export from a data folder that they can only read
        disk.write_whole(data / FILE_NAME, msgspec.json.encode(kept | {str(output): receipts}))
