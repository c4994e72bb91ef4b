"""Work out, as tables of a database `report` in memory, the figures that a statement's sections share."""

from ...config import Settings
from ...warehouse import rates
from ...warehouse.connection import Connection
from ...warehouse.schema import sql_files

# Queries of sql/billing/queries/, each after those that it reads.
_TABLES = ("statement_months", "statement_month", "statement_shares", "statement_accounts")


def add(db: Connection, settings: Settings) -> None:
    """`db` is narrowed to the month. A settings file's rates hold at once; without one, those of the last run do."""
    db.execute("attach ':memory:' as report (read_write); create table report.rates as from internal.rates")
    if settings.file:
        rates.fill(db, "report.rates", settings)
    for name in _TABLES:
        db.execute(f"create table report.{name} as {sql_files.query(name)}")
