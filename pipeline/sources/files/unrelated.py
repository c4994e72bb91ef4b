"""Remember which files in the source folders hold nothing of ours, so that they are not opened every night."""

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
    """A file is known by one number, made from its path and signature. Losing the list costs only time."""

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._seen, known = file, set[int](), array("Q")
        with suppress(OSError, ValueError):
            known.frombytes(file.read_bytes() if file else b"")
        self._known = set(known)
        # A release that recognises other files makes other numbers.
        code = sorted(Path(formats.__file__).parent.glob("*.py"))
        self._seed = xxhash.xxh3_64_intdigest(b"".join(path.read_bytes() for path in code))

    def _number(self, path: str, signature: tuple[int, ...]) -> int:
        return xxhash.xxh3_64_intdigest(os.fsencode(f"{signature}{path}"), self._seed)

    def has(self, path: str, signature: tuple[int, ...]) -> bool:
        if is_known := (number := self._number(path, signature)) in self._known:
            self._seen.add(number)
        return is_known

    def add(self, path: str, signature: tuple[int, ...]) -> None:
        self._seen.add(self._number(path, signature))

    def save(self, keep_unseen: bool) -> None:
        """A run on a few paths keeps what is known of the other sources."""
        numbers = self._seen | self._known if keep_unseen and len(self._known) < _MOST_UNSEEN else self._seen
        if self._file and numbers != self._known:
            disk.write_whole(self._file, array("Q", numbers).tobytes())
