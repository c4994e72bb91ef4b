"""Open DuckDB. Nothing here loads more than DuckDB itself, so that `sql` starts quickly."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ..errors import Failure

Connection = duckdb.DuckDBPyConnection

FILE_NAME = "warehouse.duckdb"
SCOPE = ("since", "until", "schedd", "owner", "dag")
_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def literal(text: str) -> str:
    """For the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]


def explain(error: duckdb.Error) -> str:
    """For a query of ours that fails, as one may on the warehouse of an earlier release."""
    return f"{first_line(error)}; `condorlake rebuild` makes the warehouse anew"


def connect(**options: object) -> Connection:
    db = duckdb.connect(config={**_OFFLINE, **options})  # type: ignore[dict-item]
    db.execute("set enable_progress_bar = false")
    return db


def zone_of(db: Connection) -> str:
    return str(db.execute("select current_setting('TimeZone')").fetchall()[0][0])


def narrow(db: Connection, **scope: object) -> None:
    """Set the variables that narrow the report views; SCOPE names them."""
    for name, value in scope.items():
        if value is not None:
            db.execute(f"set variable {identifier(name)} = ?", [value])


@contextmanager
def _apart_from_stray_log(file: Path) -> Iterator[Path]:
    """Someone writing to last night's file leaves a log beside tonight's, which DuckDB would try to replay."""
    if not file.with_name(f"{file.name}.wal").exists() or not os.access(file.parent, os.W_OK):
        yield file
        return
    with tempfile.TemporaryDirectory(prefix=".open-", dir=file.parent) as folder:
        os.link(file, other_name := Path(folder, file.name))
        yield other_name


def open_read_only(data: Path, memory_mb: int | None = None) -> Connection:
    """The published warehouse, in the time zone that it was built with."""
    file = data / FILE_NAME
    if not file.exists():
        way_out = (
            "`condorlake rebuild` makes it" if (data / "lake").exists() else "run `condorlake nightly` or `ingest`"
        )
        raise Failure(f"{file}: no warehouse here; {way_out}, or name another folder with --data")
    # A large query spills beside the data if it may, and never into the current folder.
    spill = Path(data if os.access(data, os.W_OK) else tempfile.gettempdir(), f".spill-{os.getpid()}")
    db = connect(temp_directory=str(spill), **({"memory_limit": f"{memory_mb}MiB"} if memory_mb else {}))
    try:
        with _apart_from_stray_log(file) as name:
            db.execute(f"attach {literal(str(name))} as warehouse (read_only); use warehouse")
        [(zone,)] = db.execute("select timezone from internal.state").fetchall()
    except duckdb.Error as error:
        db.close()
        cause = first_line(error)
        way_out = "close the program that has it open for writing" if "lock" in cause else "run `condorlake rebuild`"
        raise Failure(f"{file}: cannot be opened ({cause}); {way_out}") from None
    db.execute(f"set timezone = {literal(zone)}")
    return db
