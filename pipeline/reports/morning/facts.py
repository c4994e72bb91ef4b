"""Put what the warehouse cannot know beside it, as tables of a database `report` in memory.

A run that fails, or finds nothing new, leaves the warehouse as it was. Only the lake and the record of the last run
then tell whether the data are whole and fresh.
"""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import duckdb

from ...config import Settings
from ...errors import Failure, UsageError
from ...lake.journal import Journal
from ...lake.manifest import Manifest
from ...lake.store import Lake
from ...warehouse import journal_tables
from ...warehouse.connection import Connection, explain, narrow, open_for_reports, scope_of, zone_of
from ...warehouse.schema import sql_files
from ...warehouse.schema.sql_files import SqlFile
from .. import sections, two_cores
from . import harvests, last_run
from .last_run import LastRun, Runs

Result = TypeVar("Result")


def _read_lake(data: Path) -> tuple[Manifest, str | None]:
    try:
        return Lake(data / "lake").read().state, None
    except (Failure, OSError) as error:
        return Manifest(), str(error)


def _add_journal(db: Connection, data: Path | None) -> None:
    """Make report.said and report.silences, like last_said and silence_records."""
    journal = Journal(data / "lake") if data else None
    latest = journal.latest() if journal and "until" not in scope_of(db) else None
    db.execute(
        f"create or replace table report.said as from internal.{'alarm_records limit 0' if latest else 'last_said'}"
    )
    db.execute("create or replace table report.silences as from internal.silence_records limit 0")
    journal_tables.insert(db, "report.said", journal_tables.records([latest] if latest else []))
    journal_tables.insert(db, "report.silences", journal.silences() if journal else [])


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
    _add_journal(db, data)
    facts = {name: getattr(runs.last, name, None) for name in LastRun.__struct_fields__} | {
        "is_under_way": runs.under_way is not None,
        "has_unloaded_runs": bool(unloaded.runs),
        "has_unloaded_news": unloaded.has_news,
        "lake_error": lake_error,
        "warehouse_error": warehouse_error,
    }
    db.execute(f"create or replace table report.last_run as {sql_files.query('last_run')}", facts)


def _add_rule(db: Connection, rule: SqlFile) -> None:
    db.execute(f"create or replace table report.{rule.name} as {rule.code}")


def _run_rules(db: Connection) -> None:
    by_needs = {rule.header.get("needs"): rule for rule in sql_files.of_kind("rules")}
    met = {needs for needs, rule in by_needs.items() if sections.may_have_rows(db, rule)}
    rules = [rule for rule in sql_files.of_kind("rules") if rule.header.get("needs") in met]
    two_cores.run(db, rules, _add_rule)
    tables = ["(from internal.rule_alarms limit 0)", *(f"from report.{rule.name}" for rule in rules)]
    db.execute(f"create table report.rule_alarms as {' union all by name '.join(tables)}")


def add_alarms(db: Connection) -> Connection:
    """Gives `db`, with the table report.alarms. `add` comes first. The rules run only if their rows are not there."""
    if not db.execute("from duckdb_tables() where database_name = 'report' and table_name = 'rule_alarms'").fetchall():
        _run_rules(db)
    db.execute(f"create or replace table report.alarms as {sql_files.query('morning_alarms')}")
    return db


def _prepare(db: Connection, data: Path, ended: LastRun | None) -> None:
    """A week keeps the morning from growing slower or staler as the years add up."""
    is_stored = not scope_of(db) and db.execute("select is_judged from internal.state").fetchall()[0][0]
    narrow(db, since=db.execute(sql_files.query("page_window")).fetchall()[0][0])
    add(db, data, ended)
    if is_stored:
        db.execute("create table report.rule_alarms as from internal.rule_alarms")


def of_draft(db: Connection, data: Path, use: Callable[[Connection], None], ended: LastRun) -> None:
    """Call `use` on a warehouse that is about to be published, with the alarms added. It keeps the rules' rows."""
    try:
        _prepare(db, data, ended)
        add_alarms(db)
        db.execute("truncate internal.rule_alarms; insert into internal.rule_alarms by name from report.rule_alarms")
        db.execute("update internal.state set is_judged = true")
        use(db)
    finally:
        db.execute("reset variable since")


def of_folder(
    data: Path,
    settings: Settings,
    use: Callable[[Connection], Result],
    ended: LastRun | None = None,
    until: Callable[[str], datetime | None] = lambda zone: None,
    **people: str | None,
) -> Result:
    """Call `use` on the last week of the warehouse, with the facts added; if that cannot be read, on an empty one.

    `until` is given the warehouse's time zone, and gives the end of that week. `people` are variables to narrow by.
    """
    try:
        with open_for_reports(data, settings.warehouse.memory_mb) as db:
            narrow(db, until=until(zone_of(db)), **people)
            _prepare(db, data, ended)
            return use(db)
    except UsageError:
        raise
    except Failure as error:
        reason = str(error)
    except duckdb.Error as error:
        reason = explain(error)
    from ... import scratch  # not at the top: it loads every parser, which a sound warehouse does not need

    with scratch.of_harvests(data / "lake", _read_lake(data)[0], settings) as db:
        add(db, data, ended, reason)
        return use(db)
