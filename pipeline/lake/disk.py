"""Write files so that a kill or a power cut leaves each one whole: old or new."""

import os
from pathlib import Path


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def publish(draft: Path, target: Path) -> None:
    """Rename a finished draft into place, and make sure that both its content and its name are on disk."""
    sync(draft)
    draft.replace(target)
    sync(target.parent)


def write_whole(target: Path, data: bytes, mode: int | None = None) -> None:
    draft = target.with_name(f".{target.name}.draft")
    draft.touch(0o666 if mode is None else 0o600)
    draft.write_bytes(data)
    if mode is not None:
        draft.chmod(mode)
    publish(draft, target)
