"""Keep what is slow to make from the program's own files, between commands. Nothing here comes from a pool's data."""

import os
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import xxhash

_KEPT_SECONDS = 30 * 86400
_DIGEST_BYTES = 8


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "condorlake")


def _store(file: Path, content: bytes) -> None:
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    draft = file.with_name(uuid.uuid4().hex)
    draft.write_bytes(xxhash.xxh3_64_digest(content) + content)
    draft.replace(file)
    for other in file.parent.iterdir():
        if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
            other.unlink()


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """`name` must change whenever the content would. An account without a usable home makes it anew each time."""
    file = _folder() / name
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:_DIGEST_BYTES] == xxhash.xxh3_64_digest(content := stored[_DIGEST_BYTES:]):
            return content
    content = make()
    with suppress(OSError):
        _store(file, content)
    return content
