"""What `condorlake sample` has read from a pool, kept until the next run adds it to the lake.

Each sample is a file of its own, so writing one takes no lock.
"""

import uuid
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pyarrow as pa

from ..config import Settings
from ..parsers.facts import choices_of
from ..parsers.forgotten import records
from ..parsers.forgotten.orders import Orders
from . import disk, privacy
from .store import Lake


class Sample(msgspec.Struct):
    pool: str  # its Pool.label
    sampled_at: float
    ads: dict[str, str]  # by the Stream.form that they will have; in -long form, with secrets masked


def waiting(root: Path) -> list[Path]:
    return sorted((root / "inbox").glob("*.json.zst"))


def _store(file: Path, sample: Sample, orders: Orders | None) -> None:
    for form, text in sample.ads.items() if orders and orders.people else ():
        assert orders
        ads = pa.array([f"{ad}\n" for ad in text.strip("\n").split("\n\n")])
        if (left := records.of_ads(ads, orders, choices_of(Settings()))) != ads:
            sample.ads[form] = "".join(f"{ad}\n" for ad in left.drop_null().to_pylist())
    disk.write_whole(file, pa.compress(msgspec.json.encode(sample), "zstd", asbytes=True))


def write(root: Path, sample: Sample) -> None:
    (root / "inbox").mkdir(parents=True, exist_ok=True)
    name = f"{datetime.fromtimestamp(sample.sampled_at, UTC):%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:12]}.json.zst"
    _store(root / "inbox" / name, sample, privacy.orders(Lake(root)))


def read(file: Path) -> Sample:
    """Raises OSError or ValueError if it is damaged."""
    with pa.input_stream(str(file), "zstd") as stream:
        return msgspec.json.decode(stream.read(), type=Sample)


def screen(root: Path, orders: Orders) -> None:
    """Take forgotten names out of the waiting samples. A damaged one, which no run can use, is deleted."""
    for file in waiting(root) if orders.people else ():
        try:
            sample = read(file)
        except (OSError, ValueError):
            file.unlink(missing_ok=True)
        else:
            _store(file, sample, orders)
