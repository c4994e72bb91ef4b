"""What `condorlake sample` has read from a pool, kept until the next run adds it to the lake.

Each sample is a file of its own, so writing one takes no lock.
"""

import uuid
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pyarrow as pa

from . import disk


class Sample(msgspec.Struct):
    pool: str  # its Pool.label
    sampled_at: float
    ads: dict[str, str]  # by the Stream.form that they will have; in -long form, with secrets masked


def waiting(root: Path) -> list[Path]:
    return sorted((root / "inbox").glob("*.json.zst"))


def write(root: Path, sample: Sample) -> None:
    (root / "inbox").mkdir(parents=True, exist_ok=True)
    name = f"{datetime.fromtimestamp(sample.sampled_at, UTC):%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:12]}.json.zst"
    disk.write_whole(root / "inbox" / name, pa.compress(msgspec.json.encode(sample), "zstd", asbytes=True))


def read(file: Path) -> Sample:
    """Raises OSError or ValueError if it is damaged."""
    with pa.input_stream(str(file), "zstd") as stream:
        return msgspec.json.decode(stream.read(), type=Sample)
