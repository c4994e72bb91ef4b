"""Warehouses for tests: of some files, or of given rows."""

import atexit
import tempfile
from contextlib import ExitStack, contextmanager
from datetime import UTC as UTC_ZONE
from datetime import datetime
from functools import cache
from pathlib import Path

import pyarrow as pa

from condorlake import scratch
from condorlake.reports import sections
from condorlake.sources.files.discover import Place
from condorlake.warehouse import load
from condorlake.warehouse.build_info import BuildInfo
from condorlake.warehouse.connection import SCOPE, attach_for_writing, connect, identifier, narrow
from condorlake.warehouse.schema import sql_files, template
from tests.helpers import T0, UTC

HOUR, DAY = 3600, 86400


def at(seconds):
    """That long after T0, which is 2026-03-01 12:00 UTC."""
    return datetime.fromtimestamp(T0 + seconds, UTC_ZONE)


@contextmanager
def database(*paths, settings=UTC):
    """Of these files. Names mean the public views, as they do for an operator."""
    with scratch.of_files([Place(str(path)) for path in paths], settings, None) as (db, _):
        db.execute("use warehouse.main")
        yield db


def insert(db, table, rows):
    """Columns that the rows lack are NULL."""
    if not rows:
        return
    names = dict.fromkeys(name for row in rows for name in row)
    db.register("given", pa.table({name: [row.get(name) for row in rows] for name in names}))
    db.execute(f"insert into {table} by name from given")


@contextmanager
def warehouse_of(**given):
    """An empty warehouse, but for the given rows of stored tables, scratch models and staged tables."""
    with tempfile.TemporaryDirectory() as folder, connect() as db:
        template.copy_to(file := Path(folder, "warehouse.duckdb"), UTC)
        attach_for_writing(db, file)
        db.execute("pragma disable_checkpoint_on_shutdown")
        load.prepare(db, UTC, None, BuildInfo(1))
        for table, rows in given.items():
            insert(db, table, rows)
        load.set_constants(db)
        yield db


@cache
def _shared_warehouse():
    atexit.register((stack := ExitStack()).close)
    return stack.enter_context(warehouse_of())


def rows_of(name, columns="*", variables=None, **given):
    """What the SELECT in the file NAME.sql makes of the given rows, sorted. Of one column, just its values.

    A section of a report is named as REPORT/SECTION.
    """
    report, _, section = name.rpartition("/")
    code, db = sections.files(report)[section].code if report else sql_files.query(name), _shared_warehouse()
    db.begin()
    try:
        for table, rows in given.items():
            insert(db, table, rows)
        load.set_constants(db)
        narrow(db, **variables or {})
        found = db.execute(f"select {columns} from (\n{code}) order by all").fetchall()
    finally:
        db.rollback()
        db.execute("".join(f"reset variable {identifier(own)};" for own in SCOPE))
    return [row[0] if len(row) == 1 else row for row in found]


def queue_of(jobs):
    """The given rows for a current queue of these jobs, whose clusters are 1, 2 and so on."""
    snapshot = {"schedd": "ap1", "snapshot_at": at(0)}
    return {
        "newest_records": [{"newest_at": at(0)}],
        "snapshot_times": [snapshot | {"is_stray": False, "is_retirement": False}],
        "queue_records": [
            snapshot | {"cluster_id": cluster, "proc_id": 0} | job for cluster, job in enumerate(jobs, 1)
        ],
    }
