from condorlake.warehouse.schema import descriptions, sql_files
from tests.helpers import life, one, rows

WORDINGS = ("faults", "fault_rules")  # written out, so never empty
VIEWS = [file.name for file in sql_files.of_kind("views") if file.name not in WORDINGS]
ALWAYS_FILLED = {
    "source_files_parts": 1,
    "event_names": 48,
    "hold_codes": 50,
    "jobmanager_totals": 1,
    "source_health": 1,
}


def test_every_view_works_on_an_empty_warehouse(load):
    db = load()
    assert {name: one(db, f"select count(r) from internal.{name} r") for name in VIEWS} == dict.fromkeys(
        VIEWS, 0
    ) | ALWAYS_FILLED
    assert one(db, "from jobmanager_totals") == (0,) * 7


def test_no_view_divides_by_zero_on_one_job_that_took_no_time(load):
    db = load(log=life(1, pending=0, run=0, node="A"))
    for name in VIEWS:
        doubles = rows(db, f"select column_name from (describe internal.{name}) where column_type = 'DOUBLE'")
        if any_infinite := " or ".join(f"not isfinite({column})" for (column,) in doubles):
            assert one(db, f"select count(*) from internal.{name} where {any_infinite}") == 0, name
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
    assert {*descriptions.shared(), *descriptions.impersonal_columns()} <= columns
