"""Tell the exported files that have pseudonyms from those that have names."""

from pathlib import Path

from . import files

MARK = "condorlake.pseudonymised"  # in the metadata of each file that is


def has_files(output: Path) -> bool:
    return any(MARK.encode() in files.metadata(path) for path in output.glob("*/*.parquet"))


def remove_clear_files(output: Path) -> None:
    files.remove(path for path in files.exported(output) if MARK.encode() not in files.metadata(path))
