"""Tell the exported files that have pseudonyms from those that have names."""

from collections.abc import Mapping
from pathlib import Path

from . import files
from .receipts import Receipt, listing

MARK = "condorlake.pseudonymised"  # in the metadata of each file that is


def has_files(output: Path) -> bool:
    return any(MARK.encode() in files.metadata(path) for path in files.one_of_each_table(output))


def remove_clear_files(output: Path, held: Mapping[str, Receipt] | None = None) -> None:
    """A table that is as its receipt in `held` says, and was written with pseudonyms, is not opened."""
    known = {name for name, own in (held or {}).items() if own.has_pseudonyms and own.files == listing(output / name)}
    files.remove(path for path in files.exported(output, known) if MARK.encode() not in files.metadata(path))
