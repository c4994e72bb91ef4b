"""Put what the warehouse cannot know beside it, as tables of a database `report` in memory.

A run that fails, or finds nothing new, leaves the warehouse as it was. Only the lake and the record of the last run
then tell whether the data are whole and fresh.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import duckdb

from ...config import Settings
from ...errors import Failure
from ...lake.manifest import Manifest
from ...lake.store import Lake
from ...warehouse.connection import Connection, explain, narrow, open_for_reports
from ...warehouse.schema import sql_files
from ...warehouse.schema.sql_files import SqlFile
from .. import two_cores
from . import harvests, last_run
from .last_run import LastRun, Runs

Result = TypeVar("Result")


def _read_lake(data: Path) -> tuple[Manifest, str | None]:
    try:
        return Lake(data / "lake").read().state, None
    except (Failure, OSError) as error:
        return Manifest(), str(error)


def add(db: Connection, data: Path | None, ended: LastRun | None = None, warehouse_error: str | None = None) -> None:
    """`data` is None for a report on loose files. A run passes how it `ended`, which a full disk may not hold."""
    runs = Runs(ended) if ended else last_run.read(data) if data else Runs()
    # The empty warehouse that stands in for an unreadable one has the lake's harvests already.
    state, lake_error = _read_lake(data) if data and not warehouse_error else (Manifest(), None)
    [(loaded_through, stale_hours)] = db.execute(
        "select loaded_through, stale_hours from internal.state, internal.thresholds"
    ).fetchall()
    unloaded = state.after(loaded_through)
    harvests.add(db, state if unloaded.runs else None, stale_hours)
    facts = {name: getattr(runs.last, name, None) for name in LastRun.__struct_fields__} | {
        "is_under_way": runs.under_way is not None,
        "has_unloaded_runs": bool(unloaded.runs),
        "has_unloaded_news": unloaded.has_news,
        "lake_error": lake_error,
        "warehouse_error": warehouse_error,
    }
    db.execute(f"create or replace table report.last_run as {sql_files.query('last_run')}", facts)


def _may_have_rows(db: Connection, rule: SqlFile) -> bool:
    return all(db.execute(f"select 1 from internal.{table} limit 1").fetchall() for table in rule.listed("needs"))


def _add_rule(db: Connection, rule: SqlFile) -> None:
    db.execute(f"create or replace table report.{rule.name} as {rule.code}")


def add_alarms(db: Connection) -> None:
    """The table report.alarms. `add` comes first."""
    rules = [rule for rule in sql_files.of_kind("rules") if _may_have_rows(db, rule)]
    two_cores.run(db, rules, _add_rule)
    union = " union all by name ".join(f"from report.{rule.name}" for rule in rules)
    db.execute(f"create or replace view report.rule_alarms as {union}")
    db.execute(f"create or replace table report.alarms as {sql_files.query('morning_alarms')}")


def of_folder(
    data: Path, settings: Settings, use: Callable[[Connection], Result], ended: LastRun | None = None, **scope: object
) -> Result:
    """Call `use` on the last week of the warehouse, with the facts added; if that cannot be read, on an empty one.

    A week keeps the morning from growing slower or staler as the years add up.
    """
    try:
        with open_for_reports(data, settings.warehouse.memory_mb) as db:
            narrow(db, since=db.execute(sql_files.query("page_window")).fetchall()[0][0], **scope)
            add(db, data, ended)
            return use(db)
    except Failure as error:
        reason = str(error)
    except duckdb.Error as error:
        reason = explain(error)
    from ... import scratch  # not at the top: it loads every parser, which a sound warehouse does not need

    with scratch.of_harvests(data / "lake", _read_lake(data)[0], settings) as db:
        add(db, data, ended, reason)
        return use(db)
