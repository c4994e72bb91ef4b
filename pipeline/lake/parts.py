"""Write and verify the lake's Parquet files. Each is called a part."""

import uuid
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from .disk import sync
from .manifest import Part, Table

_RECORDS = [("stream", pa.int64()), ("position", pa.int64()), ("text", pa.string())]
_DAG_FILE = [(name, pa.string()) for name in ("role", "name", "path", "execution", "node")]
SCHEMAS = {
    "ads": pa.schema(_RECORDS),
    "events": pa.schema(_RECORDS),
    "dags": pa.schema([*_RECORDS, *_DAG_FILE, ("attempt", pa.int64())]),
    # `text` is an entry of the manifest's list `list`, as JSON. The others are what it is found by, two as hashes.
    "retired": pa.schema(
        {"stream": pa.int64(), "identity": pa.uint64(), "dag": pa.uint64(), "list": pa.string(), "text": pa.string()}
    ),
}


def digest(path: Path) -> str:
    hasher = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            hasher.update(block)
    return hasher.hexdigest()


def writer_of(file: str) -> str:
    """The id of the run that wrote a file, with which the file's name begins."""
    return Path(file).name.rpartition("-")[0]


class PartWriter:
    """Each `write` is one row group, which is the unit that a load parses."""

    def __init__(self, root: Path, table: Table, writer: str) -> None:
        self._root, self._table = root, table
        self.file = f"{table}/{writer}-{uuid.uuid4().hex[:20]}.parquet"
        self._writer: pq.ParquetWriter | None = None
        self._rows = self.text_bytes = 0

    def write(self, rows: pa.Table) -> None:
        if not rows.num_rows:
            return
        if self._writer is None:
            places = [name for name in ("stream", "position") if name in rows.column_names]
            self._writer = pq.ParquetWriter(
                self._root / self.file,
                SCHEMAS[self._table],
                compression="zstd",
                compression_level=1,
                data_page_size=16 << 20,
                use_dictionary=False,
                write_statistics=places,
                column_encoding=dict.fromkeys(places, "DELTA_BINARY_PACKED"),
            )
        self._writer.write_table(rows, row_group_size=rows.num_rows)
        self._rows += rows.num_rows
        self.text_bytes += pc.sum(pc.binary_length(rows["text"])).as_py()

    def close(self) -> list[Part]:
        """The part that was written, or an empty list if there were no rows."""
        if self._writer is None:
            return []
        self._writer.close()
        path = self._root / self.file
        sync(path)
        sizes = {"rows": self._rows, "text_bytes": self.text_bytes, "size": path.stat().st_size}
        return [Part(table=self._table, file=self.file, digest=digest(path), **sizes)]


def is_damaged(root: Path, part: Part, thoroughly: bool = True) -> bool:
    """Compares the file's size with the manifest's, and if `thoroughly` also its digest."""
    path = root / part.file
    try:
        return path.stat().st_size != part.size or (thoroughly and digest(path) != part.digest)
    except OSError:
        return True


def what_is_in(part: Part) -> str:
    return "the records of the old files that it lists" if part.table == "retired" else f"its {part.rows} records"


def damage_report(root: Path, part: Part) -> str:
    return (
        f"{root / part.file}: lake file missing or damaged; restore it from a backup,"
        f" or give up {what_is_in(part)} with `condorlake rebuild --skip-damaged`"
    )


def damage_reports(root: Path, named: Iterable[Part], thoroughly: bool) -> list[str]:
    return [damage_report(root, part) for part in named if is_damaged(root, part, thoroughly)]
