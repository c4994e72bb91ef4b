"""Bring the warehouse up to date: load into a copy, check it, and rename it into place."""

import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duckdb
import msgspec
import xxhash

from .. import __version__
from ..config import Settings, machine_zone
from ..errors import Failure
from ..lake import parts, store
from ..lake.manifest import Issue, Manifest
from ..lake.store import Lake
from . import catalog, extract, load, own_views
from .connection import FILE_NAME, Connection, connect, literal

log = logging.getLogger(__name__)

_SPARE_BYTES = 32 << 20


def _digest(*things: object) -> str:
    return xxhash.xxh3_64_hexdigest(msgspec.json.encode(things))


def _shape(settings: Settings) -> str:
    """Changes whenever the same lake would give other rows."""
    sql = [
        (path.name, path.read_bytes()) for path in sorted(catalog.ROOT.rglob("*")) if path.suffix in (".sql", ".toml")
    ]
    attributes = msgspec.structs.replace(settings.attributes, drop=())
    return _digest(__version__, duckdb.__version__, sql, attributes, settings.columns, settings.warehouse.keep_days)


@dataclass(frozen=True)
class Published:
    loaded_through: int
    shape: str
    trimmings: str
    clocks: dict[int, tuple[str, int | None]]


def _seal(data: Path) -> Path:
    return data / f".{FILE_NAME}.seal"


def _signature(file: Path) -> bytes:
    info = file.stat()
    return f"{info.st_size} {info.st_mtime_ns}".encode()


def inspect(data: Path) -> Published | None:
    """What the warehouse holds; None if it is missing, damaged or was written to since it was published.

    That is read from a note beside it, because a user who has it open for writing locks every reader out.
    """
    try:
        signature, _, note = _seal(data).read_bytes().partition(b"\n")
        return msgspec.json.decode(note, type=Published) if signature == _signature(data / FILE_NAME) else None
    except (OSError, ValueError):
        return None


def set_state(db: Connection, settings: Settings, zone: str, *built_from: object) -> None:
    row = (*(built_from or (0, "", "")), zone, settings.warehouse.keep_days, *msgspec.structs.astuple(settings.alerts))
    db.execute("delete from internal.state")
    db.execute(f"insert into internal.state values ({', '.join('?' * len(row))})", row)


def point_at_lake(db: Connection, lake: Lake, state: Manifest) -> None:
    # Every run reports a damaged file; listed here, it would also stop the rest from being published.
    sound = [part for part in state.parts if not parts.is_damaged(lake.root, part, thoroughly=False)]
    for table in ("ads", "events"):
        catalog.point_at_lake(db, table, [lake.root / part.file for part in sound if part.table == table])


def _check_space(data: Path, needed: int) -> None:
    free = shutil.disk_usage(data).free
    if free < needed + _SPARE_BYTES:
        raise Failure(
            f"{data}: {free >> 20} MiB free, and the new warehouse needs about {(needed + _SPARE_BYTES) >> 20} MiB;"
            " free some space and run again (the lake has kept what was read)"
        )


def _set_stray_log_aside(data: Path) -> None:
    """A log that a user's write left behind would be replayed into the published file, and break it."""
    for stray in data.glob(f"{FILE_NAME}.wal*"):
        os.replace(stray, data / f"set-aside{stray.name.removeprefix(FILE_NAME)}")


def _can_extend(old: Published, new: Published, state: Manifest) -> bool:
    is_straddled = any((part.first_batch or part.batch) <= old.loaded_through < part.batch for part in state.parts)
    has_same_clocks = all(new.clocks.get(stream) == clock for stream, clock in old.clocks.items())
    return old.shape == new.shape and has_same_clocks and not is_straddled


def _define_views(db: Connection, lake: Lake, state: Manifest, settings: Settings, is_new: bool) -> None:
    """This takes most of a second on one core, so it runs beside the load."""
    with db:
        db.execute("use warehouse")
        point_at_lake(db, lake, state)
        if is_new:
            catalog.create_views(db)
            catalog.describe(db, settings.columns, "view")


def _write(draft: Path, lake: Lake, state: Manifest, settings: Settings, since: int, new: Published) -> list[Issue]:
    texts, issues = own_views.read(settings.warehouse.views)
    memory = f"{settings.warehouse.memory_mb}MiB"
    with connect(
        memory_limit=memory, temp_directory=str(draft.with_name("spill")), preserve_insertion_order=False
    ) as db:
        # The older storage version is what lets DuckDB 1.4 open the file. The draft needs no crash recovery.
        options = "storage_version 'v1.4.0', recovery_mode 'no_wal_writes', block_size 65536"
        db.execute(f"attach {literal(str(draft))} as warehouse ({options}); use warehouse")
        db.execute("set timezone = 'UTC'")
        if not since:
            catalog.create_tables(db, settings.columns)
            catalog.describe(db, settings.columns, "table", "macro")
        set_state(db, settings, settings.timezone or machine_zone(), state.batch, new.shape, new.trimmings)
        with ThreadPoolExecutor(1) as thread:
            views = thread.submit(_define_views, db.cursor(), lake, state, settings, not since)
            load.load(db, lake, state, since, settings)
            views.result()
        load.check(db, state.after(since))
        issues += own_views.replace(db, texts)
        for issue in issues:
            db.execute(
                "insert into internal.issues values ('view', ?, null, ?, null, null, true)", (issue.path, issue.reason)
            )
        db.execute("checkpoint warehouse")
    return issues


def update(data: Path, lake: Lake, state: Manifest, settings: Settings, rebuild: bool = False) -> list[Issue] | None:
    """Publish, and give the problems of the operator's views; None if nothing was new. The caller holds the lock."""
    file, work = data / FILE_NAME, data / ".work"
    views = [(str(path), text) for path, text in own_views.read(settings.warehouse.views)[0].items()]
    lake_files = [str(lake.root), *(part.file for part in state.parts)]
    trimmings = _digest(settings.alerts, settings.timezone, settings.warehouse.views, views, lake_files)
    clocks = {stream.id: extract.clock_of(stream, settings) for stream in state.streams}
    new, old = Published(state.batch, _shape(settings), trimmings, clocks), inspect(data)

    since = old.loaded_through if old and not rebuild and _can_extend(old, new, state) else 0
    if since and old and old.trimmings == trimmings and not state.after(since).has_news:
        _set_stray_log_aside(data)
        return None
    if not since and not rebuild and file.exists():
        log.info("Rebuilding the warehouse from the lake, because it, the settings or the program have changed")

    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    draft = work / FILE_NAME
    try:
        _check_space(data, (since and file.stat().st_size) + 2 * sum(part.size for part in state.after(since).parts))
        if since:
            shutil.copyfile(file, draft)
        try:
            issues = _write(draft, lake, state, settings, since, new)
        except (
            duckdb.IOException,
            duckdb.SerializationException,
            duckdb.InternalException,
            duckdb.FatalException,
        ) as error:
            if since and "No space" not in str(error):
                log.info("Rebuilding the warehouse from the lake, because it is damaged")
                return update(data, lake, state, settings, rebuild=True)
            raise
        draft.chmod(draft.stat().st_mode & 0o444)
        signature = _signature(draft)
        _set_stray_log_aside(data)
        store.publish(draft, file)
        store.write_whole(_seal(data), signature + b"\n" + msgspec.json.encode(new))
    except duckdb.Error as error:
        raise Failure(f"{file}: not published: {str(error).partition(chr(10))[0]}") from error
    finally:
        shutil.rmtree(work, ignore_errors=True)
    return issues
