"""Put what the warehouse cannot know beside it, as temporary tables that sql/reports/attention/ reads.

A run that fails, or finds nothing new, leaves the warehouse as it was. Only the lake and the record of the last run
then tell whether the data are whole and fresh.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import duckdb

from ... import scratch
from ...config import Alerts, Settings
from ...errors import Failure
from ...lake.manifest import Manifest
from ...lake.store import Lake
from ...warehouse import catalog, sql_files
from ...warehouse.connection import Connection, explain, narrow, open_read_only
from . import last_run
from .last_run import LastRun, Runs

Result = TypeVar("Result")

# A temporary table hides the warehouse's table or view of the same name, also from the alarms that read it.
_FROM_LAKE = ("source_health", "ingest_runs")
# Several alarms, their examples and the page read each of these, so they are worked out once.
_READ_OFTEN = ("idle_reasons", "nightly_changes", "disagreements", "dag_diagnoses")
TEMPORARY = (*_FROM_LAKE, *_READ_OFTEN)


def _read_lake(data: Path) -> tuple[Manifest, str | None]:
    try:
        return Lake(data / "lake").read().state, None
    except (Failure, OSError) as error:
        return Manifest(), str(error)


def _copy_harvests(db: Connection, data: Path, state: Manifest, stale_hours: float) -> None:
    with scratch.of_harvests(data / "lake", state, Settings(alerts=Alerts(stale_hours=stale_hours))) as of_lake:
        catalog.create(of_lake, _FROM_LAKE)
        for name in _FROM_LAKE:
            db.register("copied", of_lake.sql(f"from {name}").to_arrow_table())
            db.execute(f"create or replace temp table {name} as from copied")
    db.unregister("copied")


def add(db: Connection, data: Path | None, ended: LastRun | None = None, warehouse_error: str | None = None) -> None:
    """`data` is None for a report on loose files. A run passes how it `ended`, which a full disk may not hold."""
    runs = Runs(ended) if ended else last_run.read(data) if data else Runs()
    # The empty warehouse that stands in for an unreadable one has the lake's harvests already.
    state, lake_error = _read_lake(data) if data and not warehouse_error else (Manifest(), None)
    [(loaded_through, stale_hours)] = db.execute("select loaded_through, stale_hours from internal.state").fetchall()
    unloaded = state.after(loaded_through)
    if data and unloaded.runs:
        _copy_harvests(db, data, state, stale_hours)
    facts = {name: getattr(runs.last, name, None) for name in LastRun.__struct_fields__} | {
        "is_under_way": runs.under_way is not None,
        "has_unloaded_runs": bool(unloaded.runs),
        "has_unloaded_news": unloaded.has_news,
        "lake_error": lake_error,
        "warehouse_error": warehouse_error,
    }
    db.execute(sql_files.query("last_run"), facts)


def add_alarms(db: Connection) -> None:
    """The temporary table morning_alarms. `add` comes first."""
    displaced = catalog.displaced(db)
    db.execute(sql_files.query("week_began_at"))
    for name in sorted(set(_READ_OFTEN) - displaced):
        db.execute(f"drop table if exists temp.main.{name}; create temp table {name} as from {name}")
    db.execute(catalog.reading_ours(sql_files.query("morning_alarms"), displaced))


def of_folder(
    data: Path, settings: Settings, use: Callable[[Connection], Result], ended: LastRun | None = None, **scope: object
) -> Result:
    """Call `use` on the last week of the warehouse, with the facts added; if that cannot be read, on an empty one.

    A week keeps the morning from growing slower or staler as the years add up.
    """
    try:
        with open_read_only(data, settings.warehouse.memory_mb) as db:
            narrow(db, since=db.execute(sql_files.query("page_window")).fetchall()[0][0], **scope)
            add(db, data, ended)
            return use(db)
    except Failure as error:
        reason = str(error)
    except duckdb.Error as error:
        reason = explain(error)
    with scratch.of_harvests(data / "lake", _read_lake(data)[0], settings) as db:
        catalog.create(db)
        add(db, data, ended, reason)
        return use(db)
