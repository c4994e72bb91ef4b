"""Tables that a harvest task parsed while it had the text in memory, kept so that the load need not parse it again.

They are only a cache, emptied before and after each run. The load parses any Parquet file that has none.
"""

import shutil
from pathlib import Path

import pyarrow as pa

_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


def _folder(root: Path, part_file: str) -> Path:
    return root / "staging" / Path(part_file).stem


def write(root: Path, part_file: str, number: int, tables: dict[str, pa.Table]) -> None:
    folder = _folder(root, part_file)
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        with pa.ipc.new_file(folder / f"{number:08d}.{name}", table.schema, options=_OPTIONS) as writer:
            writer.write_table(table)


def has(root: Path, part_file: str) -> bool:
    return _folder(root, part_file).exists()


def read(root: Path, part_file: str) -> list[dict[str, pa.Table]]:
    paths = sorted(_folder(root, part_file).glob("*"))
    return [{path.suffix[1:]: pa.ipc.open_file(path).read_all()} for path in paths]


def empty(root: Path) -> None:
    shutil.rmtree(root / "staging", ignore_errors=True)
