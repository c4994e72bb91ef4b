"""The files of an export. Each carries a fingerprint of its rows, which also marks it as one that we may replace."""

import fcntl
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..lake import disk

_FINGERPRINT = b"condorlake.fingerprint"
_DRAFT = ".draft"


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """The lock is on the folder itself, so an export needs no right to write anywhere else."""
    descriptor = os.open(output, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def metadata(path: Path) -> dict[bytes, bytes]:
    try:
        return dict(pq.read_schema(path).metadata or {})
    except (OSError, pa.ArrowException):
        return {}


def fingerprint(path: Path) -> bytes | None:
    return metadata(path).get(_FINGERPRINT)


def one_of_each_table(output: Path) -> Iterator[Path]:
    """All of a table's files are written for the same readers, so one tells of the rest."""
    for folder in output.glob("*/"):
        if first := next(filter(fingerprint, folder.glob("*.parquet")), None):
            yield first


def exported(output: Path, but: Collection[str] = ()) -> list[Path]:
    """Our files under `output`, with any that a killed export left unfinished. `but` has tables to leave out."""
    paths = (path for folder in output.glob("*/") if folder.name not in but for path in folder.glob("*.parquet"))
    return [*filter(fingerprint, paths), *output.glob(f"*/{_DRAFT}")]


def remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        path.unlink()
        with suppress(OSError):  # other files are still in it
            path.parent.rmdir()


def _by_partition(reader: pa.RecordBatchReader) -> Iterator[tuple[str, pa.RecordBatch]]:
    for batch in reader:
        start = 0
        for run in pc.value_counts(batch["_partition"]).to_pylist():  # in the order of the rows, which are sorted
            yield run["values"], batch.slice(start, run["counts"]).drop_columns("_partition")
            start += run["counts"]


def write(folder: Path, schema: pa.Schema, fingerprints: dict[str, bytes], reader: pa.RecordBatchReader) -> None:
    """A file for each value of the column _partition, by which the rows are sorted. Each appears whole."""
    rows, waiting = _by_partition(reader), dict(fingerprints)
    name, batch = next(rows, (min(waiting), None))
    while name in waiting:
        current = name
        described = schema.with_metadata(schema.metadata | {_FINGERPRINT: waiting.pop(current)})
        with pq.ParquetWriter(folder / _DRAFT, described, compression="zstd") as writer:
            while name == current and batch is not None:
                writer.write_batch(batch)
                name, batch = next(rows, ("", None))
        disk.publish(folder / _DRAFT, folder / f"{current}.parquet")
