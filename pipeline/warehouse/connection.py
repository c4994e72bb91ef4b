"""Open DuckDB. Nothing here loads more than DuckDB itself, so that `sql` starts quickly."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from .. import __version__
from ..errors import Failure

Connection = duckdb.DuckDBPyConnection

FILE_NAME = "warehouse.duckdb"
SCOPE = ("since", "until", "schedd", "owner", "acct_group", "dag")
_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def literal(text: str) -> str:
    """For the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]


def explain(error: Exception) -> str:
    """For a query of ours that fails, as one may on a damaged warehouse."""
    return f"{first_line(error)}; `condorlake rebuild` makes the warehouse anew"


def connect(**options: object) -> Connection:
    db = duckdb.connect(config={**_OFFLINE, **options})  # type: ignore[dict-item]
    # That pass holds the rows of a view in memory if a query reads it twice. Reading them again is quicker, and fits.
    db.execute("set enable_progress_bar = false; set disabled_optimizers = 'common_subplan'")
    return db


def attach_for_writing(db: Connection, file: Path) -> None:
    # The older storage version is what lets DuckDB 1.4 open the file. Nothing that we write needs crash recovery.
    options = "storage_version 'v1.4.0', recovery_mode 'no_wal_writes', block_size 65536"
    # Each insert compresses its table's last row group again, so those are small. Merely trying zstd doubles that time.
    db.execute(f"attach {literal(str(file))} as warehouse ({options}, row_group_size 32768)")
    db.execute("use warehouse; set timezone = 'UTC'; set disabled_compression_methods = 'zstd'")
    db.execute("set checkpoint_threshold = '256MiB'")  # a checkpoint takes longer the larger the file is


def _disable_passes(db: Connection, *passes: str) -> None:
    names = "list_concat(?, string_split(current_setting('disabled_optimizers'), ','))"
    known = db.execute(f"select name from duckdb_optimizers() where name in {names}", [list(passes)]).fetchall()
    db.execute(f"set disabled_optimizers = {literal(','.join(name for (name,) in known))}")


def plan_quickly(db: Connection) -> None:
    """For deep queries that read all of a small database, these passes of DuckDB take longer than they save."""
    _disable_passes(db, "projection_pullup", "projection_placement", "common_subexpressions", "cte_inlining")
    _disable_passes(db, "statistics_propagation", "top_n_window_elimination", "self_join_aggregate")


def join_as_written(db: Connection) -> None:
    """Hold the right side of each join in memory. DuckDB takes a much filtered table for small, and would hold that."""
    _disable_passes(db, "build_side_probe_side")


def twin_of(db: Connection) -> Connection:
    """A second connection that shows the same, less the temporary tables. DuckDB plans each query on one core."""
    twin, [(database,)] = db.cursor(), db.execute("select current_database()").fetchall()
    twin.execute(f"use {identifier(database)}.internal; set timezone = {literal(zone_of(db))}")
    twin.execute("set enable_progress_bar = false")
    narrow(twin, **scope_of(db))
    return twin


def scope_of(db: Connection) -> dict[str, object]:
    """The variables that `narrow` has set."""
    values = db.execute(f"select {', '.join(f'getvariable({literal(name)})' for name in SCOPE)}").fetchall()[0]
    return {name: value for name, value in zip(SCOPE, values, strict=True) if value is not None}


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


def open_for_reports(data: Path, memory_mb: int | None = None) -> Connection:
    """Likewise, but a name means our view of that name, even if the operator has one too."""
    db = open_read_only(data, memory_mb)
    [(state,)] = db.execute("select state from internal.state").fetchall()
    if state.get("version") != __version__:
        db.close()
        raise Failure(
            f"{data / FILE_NAME}: made by another version of condorlake; the next `nightly` or `ingest` brings it up"
            " to date, and so does `condorlake rebuild`"
        )
    db.execute("use warehouse.internal")
    return db
