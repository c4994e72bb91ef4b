import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from condorlake import export
from condorlake.config import Export
from condorlake.warehouse.schema import sql_files
from tests.helpers import T0, UTC, cli, finished, ingest, one, write

DAY = 86400


@pytest.mark.slow
def test_every_export_is_typed_described_and_whole(sample_data, tmp_path):
    cli("export", "--data", sample_data, "--output", "out")
    for name in (file.name for file in sql_files.with_key("export")):
        table = pq.read_table(tmp_path / "out" / name)
        assert table.num_rows == one(sample_data, f"select count(*) from {name}"), name
        assert table.schema.metadata[b"description"].startswith(b"One row")
        assert all(field.metadata[b"description"] for field in table.schema)
    schema = pq.read_table(tmp_path / "out" / "jobs").schema
    assert (schema.field("ended_at").type, schema.field("exit_code").type) == (pa.timestamp("us", "UTC"), pa.int64())


def test_only_changed_days_are_rewritten_and_a_range_can_be_chosen(tmp_path):
    jobs, data = export.Selection(("jobs",)), tmp_path / "data"
    folder = write(tmp_path / "in", {"a": "".join(finished(n + 1, CompletionDate=T0 + n * DAY) for n in range(3))})
    ingest(data, folder)
    assert [export.export(data, UTC, selection=jobs) for _ in range(2)] == [3, 0]
    ingest(data, write(folder, {"b": finished(9, CompletionDate=T0 + DAY)}))
    (data / "export/jobs/2026-03-03.parquet").write_text("cut")
    assert export.export(data, UTC, selection=jobs) == 2

    cli(
        "export",
        "--table",
        "jobs",
        "--since",
        "2026-03-02",
        "--until",
        "2026-03-02",
        "--output",
        "out",
        env={"TZ": "UTC"},
    )
    assert [path.name for path in tmp_path.glob("out/*/*")] == ["2026-03-02.parquet"]
    assert sorted(pq.read_table(tmp_path / "out/jobs")["cluster_id"].to_pylist()) == [2, 9]
    assert "no table or view" in cli("export", "--table", "jobs; drop", status=2).stderr


def test_pseudonyms_hide_owners_everywhere_and_still_join(sample_data, tmp_path):
    export.export(sample_data, UTC, tmp_path / "out")
    export.export(sample_data, msgspec.structs.replace(UTC, export=Export(pseudonymise=True)), tmp_path / "out")
    tables = {path.name: pq.read_table(path) for path in (tmp_path / "out").iterdir()}
    assert [
        name
        for name, table in tables.items()
        if any(word in str(table.to_pylist()) for word in ("pooluser", "dana", "/srv/"))
    ] == []
    [owner] = tables["jobs"]["owner"].unique().to_pylist()
    assert owner in tables["queue"]["owner"].to_pylist() and owner in tables["waste"]["label"].to_pylist()
    assert "T2_CH_CERN" in tables["waste"]["label"].to_pylist()


@pytest.mark.slow
def test_pseudonyms_cover_extra_columns_of_any_name_and_source_paths_and_refuse_json(tmp_path):
    settings = '[columns]\nstage = { attribute = "Owner" }\n[warehouse]\nviews = "views"\n[export]\npseudonymise = true'
    view = "select to_json(owner) as who from jobs"
    write(tmp_path, {"condorlake.toml": settings, "ann/history": finished(1), "views/mine.sql": view})
    cli("ingest", "ann")
    cli("export", "--table", "jobs,source_health")
    [job], [source] = (pq.read_table(f"data/export/{name}").to_pylist() for name in ("jobs", "source_health"))
    assert job["stage"] == job["owner"] != "ann" and "ann" not in source["source"]
    assert "mine.who cannot be pseudonymised" in cli("export", "--table", "mine", status=2).stderr


def test_an_export_deletes_no_file_of_someone_elses(tmp_path):
    ingest("data", write(tmp_path / "in", {"history": finished(1)}))
    pq.write_table(pa.table({"mine": [1]}), write(tmp_path / "out/jobs", {}) / "mine.parquet")
    export.export(tmp_path / "data", UTC, tmp_path / "out", export.Selection(["jobs"]))
    assert sorted(path.stem for path in tmp_path.glob("out/jobs/*")) == ["2026-03-01", "mine"]


def test_an_own_view_keeps_its_description_and_gets_types_that_every_reader_knows(tmp_path):
    view = """-- One row: mine.
        select ended_at - submitted_at as took, [took] as tooks, sum(cluster_id) as total, [total] as totals
        from jobs group by took"""
    write(tmp_path, {"condorlake.toml": '[warehouse]\nviews = "views"', "history": finished(7), "views/mine.sql": view})
    cli("ingest", "history")
    cli("export", "--table", "mine")
    table = pq.read_table("data/export/mine")
    assert table.to_pylist() == [{"took": 100, "tooks": ["00:01:40"], "total": 7, "totals": [7]}]
    assert [table.schema.field(name).type for name in ("took", "total")] == [pa.float64(), pa.int64()]
    assert table.schema.metadata[b"description"] == b"One row: mine."
