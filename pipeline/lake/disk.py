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
    sync(draft)
    draft.replace(target)
    sync(target.parent)


def write_whole(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{target.name}.draft")
    draft.write_bytes(data)
    publish(draft, target)
