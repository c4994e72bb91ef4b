"""Apply the orders to what a harvest has read, before it is committed.

Some sources give a forgotten name every night, as the negotiator's accounting ads do. Caught here, it costs no rebuild.
"""

import secrets
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from ..config import Settings
from ..lake import parts, privacy
from ..lake.manifest import Manifest, Part
from ..lake.store import Lake
from ..parsers.ads.facts import Choices
from ..parsers.facts import choices_of
from ..parsers.forgotten import records
from ..parsers.forgotten.orders import Orders
from ..sources.harvest import Harvest
from . import entries


def new_orders() -> Orders:
    return Orders(secrets.token_hex(32))


def orders_in_force(lake: Lake, settings: Settings) -> Orders | None:
    """The lake's orders, with the age of the setting forget.after_days."""
    orders = privacy.orders(lake)
    if days := settings.forget.after_days:
        orders = orders or new_orders()
        orders.before = max(orders.before or 0, time.time() - days * 86400, 1)
    return orders


def with_column(rows: pa.Table, name: str, values: pa.Array) -> pa.Table:
    return rows.set_column(rows.schema.get_field_index(name), name, values)


def screened(rows: pa.Table, table: str, orders: Orders, choices: Choices) -> pa.Table:
    """What the orders leave of these records, as far as each shows that by itself."""
    texts = rows["text"].combine_chunks()
    if table == "ads":
        return with_column(rows, "text", records.of_ads(texts, orders, choices)).drop_null()
    if table == "events":
        return with_column(rows, "text", records.of_events(texts, orders, choices))
    for name in ("text", "name", "path", "node"):
        rows = with_column(rows, name, records.of_texts(rows[name].combine_chunks(), orders))
    return rows


@dataclass
class Screen:
    """Called with each manifest that is about to be committed. It changes that manifest's entries in place."""

    root: Path
    orders: Orders
    settings: Settings

    def _screen(self, part: Part) -> bool:
        """Returns whether any of its records are left."""
        file, choices = pq.ParquetFile(self.root / part.file), choices_of(self.settings)
        groups = [file.read_row_group(group) for group in range(file.num_row_groups)]
        left = [screened(rows, part.table, self.orders, choices) for rows in groups]
        if left == groups:
            return True
        writer = parts.PartWriter(self.root, part.table, parts.writer_of(part.file))
        for rows in left:
            writer.write(rows)
        written = writer.close()
        (self.root / part.file).unlink()
        for name, value in msgspec.structs.asdict(written[0]).items() if written else ():
            setattr(part, name, value)
        return bool(written)

    def __call__(self, manifest: Manifest) -> None:
        if manifest.is_checkpoint:
            return
        # Ads first, since they show whether a name has come back.
        for part in sorted(manifest.parts, key=lambda part: part.table != "ads"):
            if (part.table == "ads" or self.orders.people) and not self._screen(part):
                manifest.parts.remove(part)
                part.batch = -1  # or the harvest would commit it with its last batch
        entries.replace_names(manifest, self.orders)
        privacy.store_orders(Lake(self.root), self.orders)


def screening(harvest: Harvest) -> Harvest:
    """Make a harvest that has not begun keep to the lake's orders."""
    if orders := orders_in_force(harvest.lake, harvest.settings):
        harvest.lake = Lake(harvest.lake.root, Screen(harvest.lake.root, orders, harvest.settings))
        sources = [own.path for own in harvest.request.places] + [own.path for own in harvest.settings.sources]
        harvest.state = entries.with_names(harvest.state, orders, sources)
    return harvest
