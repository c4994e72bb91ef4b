"""The harvests as the lake has them. A run that fails, or finds nothing new, does not reach the warehouse."""

from ...lake.manifest import Manifest
from ...warehouse.connection import Connection
from ...warehouse.schema import sql_files


def add(db: Connection, state: Manifest | None, stale_hours: float) -> None:
    """Make report.runs and report.sources, like ingest_runs and source_health: from `state`, else from those."""
    runs, checks = "from internal.ingest_runs", "from internal.source_checks"
    if state:
        from ...warehouse import bookkeeping  # not at the top: it loads Arrow, which most mornings do not need

        harvests = Manifest(checks=state.checks, runs=state.runs)
        for name, table in bookkeeping.tables(harvests).items():
            db.register(f"staged_{name}", table)
        runs, checks = sql_files.query("ingest_runs"), sql_files.query("source_checks")
    db.execute("attach if not exists ':memory:' as report (read_write)")
    db.execute(f"create or replace table report.runs as {runs}; create or replace table report.checks as {checks}")
    sources = "from source_health_of('report.checks', 'report.runs', ?)"
    db.execute(f"create or replace table report.sources as {sources}", [stale_hours])
