"""Put the settings' rates into a table."""

from ..config import Settings
from . import journal_tables
from .connection import Connection


def fill(db: Connection, table: str, settings: Settings) -> None:
    """`table` has the columns of sql/billing/tables/rates.sql."""
    rows = [
        {
            "from_day": rate.from_day,
            "acct_group": rate.group,
            "gpu_model": rate.gpu_model,
            "currency": settings.currency,
        }
        | {name: f"{price or 0:f}" for name, price in rate.prices.items()}
        for rate in settings.rates
    ]
    db.execute(f"truncate {table}")
    journal_tables.insert(db, table, rows)
