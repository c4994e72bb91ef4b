"""A warehouse with no rows. Binding all the SQL takes seconds, and copying this file takes next to nothing."""

import tempfile
from pathlib import Path

import duckdb

from ...config import Settings
from .. import extract
from ..connection import FILE_NAME, attach_for_writing, connect
from . import create, sql_files
from .cache import cached


def _make(settings: Settings, within: Path) -> bytes:
    with tempfile.TemporaryDirectory(dir=within) as folder:
        with connect() as db:
            attach_for_writing(db, file := Path(folder, FILE_NAME))
            create.everything(db, extract.empty_tables(settings), settings.columns)
            db.execute("checkpoint warehouse")
        return file.read_bytes()


def copy_to(file: Path, settings: Settings) -> None:
    version = sql_files.digest(sql_files.program_digest(), duckdb.__version__, list(settings.columns.items()))
    file.write_bytes(cached(f"warehouse-{version}", lambda: _make(settings, file.parent)))
