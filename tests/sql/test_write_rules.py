"""What each write rule leaves in a table after two waves."""

import shutil

import pyarrow as pa
import pytest

from condorlake.warehouse import models, sql_files
from condorlake.warehouse.connection import connect
from tests.helpers import rows, write

SCHEMA = pa.schema(dict.fromkeys("abc", pa.int64()))
OLD = [(1, None, 5), (1, 2, 5), (2, 2, 5)]
NEW = [(1, None, 4), (2, 2, 6)]


@pytest.fixture
def own_models(tmp_path, monkeypatch):
    shutil.copytree(sql_files.ROOT / "queries", tmp_path / "queries")
    monkeypatch.setattr(sql_files, "ROOT", tmp_path)
    monkeypatch.setattr(sql_files, "folder", sql_files.folder.__wrapped__)
    monkeypatch.setattr(models, "models", models.models.__wrapped__)
    return tmp_path / "models"


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("append", OLD + NEW),
        ("replace all", NEW),
        ("replace by (a, b)", [(1, 2, 5), *NEW]),
        ("merge by (a, b) prefer (c desc)", [(1, None, 5), (1, 2, 5), (2, 2, 6)]),
        ("append\n-- forget: by (a) in staged_rows", NEW),
    ],
)
def test_a_write_rule(own_models, rule, left):
    write(own_models, {"kept.sql": f"-- One row per row.\n-- write: {rule}\nselect * from staged_rows\n"})
    with connect() as db:
        runner = models.Runner(db, {"rows": SCHEMA.empty_table()})
        for wave in (OLD, NEW):
            runner.run({"rows": pa.table(list(map(list, zip(*wave, strict=True))), SCHEMA)})
        assert sorted(rows(db, "from kept"), key=str) == sorted(left, key=str)
