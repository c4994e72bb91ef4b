"""What each write rule leaves in a table after two waves."""

import pyarrow as pa
import pytest

from condorlake.warehouse.connection import connect
from condorlake.warehouse.runner import Runner
from condorlake.warehouse.schema import models, sql_files
from condorlake.warehouse.schema.sql_files import SqlFile
from tests.helpers import rows

SCHEMA = pa.schema(dict.fromkeys("abc", pa.int64()))
OLD = [(1, None, 5), (1, 2, 5), (2, 2, 5)]
NEW = [(1, None, 4), (2, 2, 6)]


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("append", OLD + NEW),
        ("replace all", NEW),
        ("replace by (a, b)", [(1, 2, 5), *NEW]),
        ("merge by (a, b) prefer (c desc)", [(1, None, 5), (1, 2, 5), (2, 2, 6)]),
        ("append; by (a) in staged_rows", NEW),
    ],
)
def test_a_write_rule(monkeypatch, rule, left):
    header = dict(zip(("write", "forget"), rule.split("; "), strict=False))
    file = SqlFile("jobs/tables/kept.sql", "One row per row.", header, [], "from staged_rows", ["staged_rows"])
    monkeypatch.setattr(sql_files, "by_name", lambda: {"kept": file})
    monkeypatch.setattr(models, "in_order", models.in_order.__wrapped__)
    with connect() as db:
        db.execute("create schema internal; create table internal.kept (a bigint, b bigint, c bigint)")
        runner = Runner(db, is_new=True)
        for wave in (OLD, NEW):
            runner.run({"rows": pa.table(list(map(list, zip(*wave, strict=True))), SCHEMA)})
        assert sorted(rows(db, "from internal.kept"), key=str) == sorted(left, key=str)
