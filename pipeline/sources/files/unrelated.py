"""Remember which files in the source folders are not HTCondor's, so that they are not opened every night."""

import os
from array import array
from contextlib import suppress
from pathlib import Path

import xxhash

from ...lake import disk
from ...parsers import formats

FILE_NAME = ".unrelated"

_MOST_UNSEEN = 1_000_000


class Unrelated:
    """A set of files, each stored as a hash of its path and signature. Losing it costs only time."""

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._seen, known = file, set[int](), array("Q")
        with suppress(OSError, ValueError):
            known.frombytes(file.read_bytes() if file else b"")
        self._known = set(known)
        # The hash depends on the parsers' code, so that after an upgrade every file is looked at again.
        code = sorted(Path(formats.__file__).parent.glob("*.py"))
        self._seed = xxhash.xxh3_64_intdigest(b"".join(path.read_bytes() for path in code))

    def _hash(self, path: str, signature: tuple[int, ...]) -> int:
        return xxhash.xxh3_64_intdigest(os.fsencode(f"{signature}{path}"), self._seed)

    def has(self, path: str, signature: tuple[int, ...]) -> bool:
        if is_known := (number := self._hash(path, signature)) in self._known:
            self._seen.add(number)
        return is_known

    def add(self, path: str, signature: tuple[int, ...]) -> None:
        self._seen.add(self._hash(path, signature))

    def save(self, keep_unseen: bool) -> None:
        """`keep_unseen` keeps the files that this run did not come across, for a run that read only some sources."""
        numbers = self._seen | self._known if keep_unseen and len(self._known) < _MOST_UNSEEN else self._seen
        if self._file and numbers != self._known:
            disk.write_whole(self._file, array("Q", numbers).tobytes())
