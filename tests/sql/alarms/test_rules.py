import shutil

import pytest

from condorlake.warehouse.connection import FILE_NAME, attach_for_writing, connect
from condorlake.warehouse.schema import sql_files
from tests.helpers import one


@pytest.mark.parametrize("table", sorted({rule.header["needs"] for rule in sql_files.with_key("needs")}))
@pytest.mark.slow
def test_an_alarm_has_no_row_without_the_table_that_it_needs(sample_data, tmp_path, table):
    """If it needs a view, the tables under that are emptied."""
    rules = [rule for rule in sql_files.with_key("needs") if rule.header["needs"] == table]
    counting = " + ".join(f"(select count(*) from internal.{rule.name})" for rule in rules)
    (file := shutil.copy(sample_data / FILE_NAME, tmp_path / FILE_NAME)).chmod(0o600)
    with connect() as db:
        attach_for_writing(db, file)
        # The sample then has a stall too.
        db.execute(
            "delete from internal.queue_records where status = 'running'; update internal.thresholds set stalled_hours = 0"
        )
        assert one(db, f"select {counting}") > 0
        for file in sql_files.reached_from([table], lambda own: own.kind == "views"):
            if file.kind == "tables":
                db.execute(f"truncate internal.{file.name}")
        assert one(db, f"select {counting}") == 0
