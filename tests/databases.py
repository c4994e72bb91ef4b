"""Warehouses for tests: of some files, or of given rows."""

import re
from contextlib import contextmanager

import pyarrow as pa

from condorlake import scratch
from condorlake.sources.files.discover import Place
from condorlake.warehouse import catalog, models
from condorlake.warehouse.connection import connect
from tests.helpers import UTC


@contextmanager
def database(*paths, settings=UTC):
    with scratch.of_files([Place(str(path)) for path in paths], settings, None) as (db, _):
        catalog.create(db, extra_columns=settings.columns)
        yield db


def model_rows(name, **given):
    """What one model's SELECT makes of the given rows. internal.x and earlier.x are given as internal_x and earlier_x."""
    with connect() as db:
        db.execute("set timezone = 'UTC'; create schema internal; create schema earlier")
        catalog.create(db, [macro.name for macro in catalog.macros_of_models()])
        for table, own in given.items():
            db.register("given", pa.Table.from_pylist(own))
            db.execute(
                f"create table {re.sub('^(internal|earlier)_', lambda found: found[1] + '.', table)} as from given"
            )
        return db.sql(f"from (\n{models.models()[name].file.code}) order by all").to_arrow_table().to_pylist()
