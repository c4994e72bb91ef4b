import subprocess
import sys
from os import environ

import pytest

from condorlake.warehouse import catalog, descriptions, sql_files
from tests.helpers import life, one, rows

WORDINGS = ("internal.faults", "internal.reason_words")  # written out, so never empty
VIEWS = [name for name in sql_files.folder("views") if name not in WORDINGS]
ALWAYS_FILLED = {"event_names": 48, "hold_codes": 50, "jobmanager_totals": 1, "source_health": 1}


def test_every_view_works_on_an_empty_warehouse(load):
    db = load()
    assert {name: one(db, f"select count(r) from {name} r") for name in VIEWS} == dict.fromkeys(
        VIEWS, 0
    ) | ALWAYS_FILLED
    assert one(db, "from jobmanager_totals") == (0,) * 7


def test_no_view_divides_by_zero_on_one_job_that_took_no_time(load):
    db = load(log=life(1, pending=0, run=0, node="A"))
    for name in VIEWS:
        for column, kind in rows(db, f"select column_name, column_type from (describe {name})"):
            assert kind != "DOUBLE" or one(db, f"select count(*) from {name} where not isfinite({column})") == 0
    assert one(db, "select involvement, run_to_pending, run_share from jobmanager_ratios") == (1, None, None)
    assert one(db, "select sum_seconds, speedup from node_totals where stage = 'run'") == (0, None)


def test_everything_is_described_and_every_description_is_used(sample_data):
    here = "database_name = 'warehouse' and not internal and schema_name = 'main'"
    for kind, name in (
        ("tables", "table_name"),
        ("views", "view_name"),
        ("columns", "table_name || '.' || column_name"),
    ):
        assert (
            rows(sample_data, f"select {name} from duckdb_{kind}() where {here} and coalesce(comment, '') = ''") == []
        )
    columns = {name for (name,) in rows(sample_data, f"select column_name from duckdb_columns() where {here}")}
    assert set(descriptions.shared()) <= columns


def test_duckdb_1_4_reads_every_view(sample_data):
    if "CONDORLAKE_OLD_DUCKDB" not in environ:
        pytest.skip("needs DuckDB 1.4 in the folder that CONDORLAKE_OLD_DUCKDB names; .ci/run installs it")
    names = [*catalog.relations(), "(from job_attribute('Owner') where value is not null)"]
    program = """if True:
        import sys; sys.path.insert(0, sys.argv[1]); import duckdb
        db = duckdb.connect(sys.argv[2], read_only=True, config={"autoload_known_extensions": False})
        db.execute("set enable_progress_bar = false")
        print(duckdb.__version__, *(db.sql(f"select count(r::varchar) from {n} r").fetchone()[0] for n in sys.argv[3:]))"""
    arguments = [environ["CONDORLAKE_OLD_DUCKDB"], sample_data / "warehouse.duckdb", *names]
    version, *counts = subprocess.check_output([sys.executable, "-S", "-c", program, *arguments], text=True).split()
    assert version.startswith("1.4.")
    assert dict(zip(names, map(int, counts), strict=True)) == {
        name: one(sample_data, f"select count(*) from {name}") for name in names
    }
