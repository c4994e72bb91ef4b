import os
import shutil
import subprocess
import sys

import msgspec
import pytest

from condorlake import data_folder, repair
from condorlake.config import Settings, Source, Warehouse
from condorlake.lake import upkeep
from tests.helpers import FIXTURES, T0, UTC, cli, contents, finished, ingest, life, one, queued, rows, submit, write

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    made = write(tmp_path / "in", {"history": finished(1) + finished(2), "log": life(1)})
    ingest("data", made)
    return made


def spoil(path):
    path.chmod(0o600)
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\xff" * 16)


@pytest.mark.parametrize(
    "harm",
    [os.unlink, spoil, lambda path: (path.chmod(0o600), path.write_bytes(b"junk"))],
    ids=["deleted", "spoilt", "overwritten"],
)
def test_the_next_run_rebuilds_a_lost_warehouse(tmp_path, folder, harm):
    before = contents("data")
    harm(tmp_path / "data" / "warehouse.duckdb")
    assert ingest("data", folder).is_published
    assert contents("data") == before


def test_a_damaged_lake_file_is_named_and_never_passed_over(tmp_path, folder):
    before = contents("data")
    [part] = tmp_path.glob("data/lake/ads/*.parquet")
    spoil(part)
    assert part.name in cli("rebuild", status=1).stderr
    assert part.name in cli("status", "--verify", status=1).stderr
    assert one("data", "select count(*) from jobs") == 2
    part.write_bytes(b"short")
    assert part.name in cli("ingest", folder, status=3).stderr

    cli("rebuild", "--skip-damaged")
    assert one("data", "select (select count(*) from jobs), kind, parse_filename(path) from ingest_issues") == (
        0,
        "gap",
        part.name,
    )
    ingest("data", folder)
    assert contents("data") == before


@pytest.mark.parametrize("harm", [os.unlink, lambda path: path.write_text("{")], ids=["deleted", "cut"])
def test_a_damaged_manifest_stops_the_run_before_anything_is_swept(tmp_path, folder, harm):
    harm(tmp_path / "data/lake/manifests/00000001.json")
    assert "manifest" in cli("ingest", folder, status=1).stderr
    assert len(list(tmp_path.glob("data/lake/*/*.parquet"))) == 2


def test_a_second_run_stops_with_a_clear_message(tmp_path, folder):
    with data_folder.locked(tmp_path / "data", UTC):
        assert "another condorlake run is writing here" in cli("ingest", folder, status=1).stderr


@pytest.mark.parametrize("read_only", [True, False])
def test_a_user_who_keeps_the_warehouse_open_blocks_and_breaks_nothing(tmp_path, folder, read_only):
    (tmp_path / "data" / "warehouse.duckdb").chmod(0o600)
    program = f"""if True:
        import duckdb, sys
        db = duckdb.connect("data/warehouse.duckdb", read_only={read_only})
        for line in sys.stdin:
            print(db.execute(line).fetchall(), flush=True)"""
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as user:

        def ask(query):
            print(query, file=user.stdin, flush=True)
            return user.stdout.readline().strip()

        assert ask("select 1" if read_only else "create table mine as select 1") == "[(1,)]"
        ingest("data", write(folder, {"more": finished(3)}))
        assert ask("select count(*) from jobs") == "[(2,)]"
        assert one("data", "select count(*) from jobs") == 3
        if not read_only:
            ask("checkpoint")
            assert ask("insert into mine values (2)") == "[(1,)]"
            assert cli("sql", "select count(*) as n from jobs", "--format", "csv").stdout == "n\n3\n"
            user.kill()
    ingest("data", folder)
    assert not (tmp_path / "data" / "warehouse.duckdb.wal").exists()
    assert one("data", "select count(*) from jobs") == 3


@pytest.mark.parametrize("kilobytes", [8, 200, 34_000])
def test_a_full_disk_loses_nothing(tmp_path, kilobytes):
    disk = write(tmp_path / "disk", {})
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("only root can mount a small file system")
    try:
        folder = write(tmp_path / "in", {"log": life(1)})
        ingest(disk / "data", folder)
        write(folder, {"history": "".join(finished(n, Cmd=os.urandom(400).hex()) for n in range(1, 4000))})
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - kilobytes * 1024))
        said = cli("ingest", folder, "--data", disk / "data", status=1).stderr
        assert "space" in said and said.count("\n") == 1
        assert one(disk / "data", "select count(*) from jobs") == 0
        (disk / "filler").unlink()
        ingest(disk / "data", folder)
        assert one(disk / "data", "select count(*) from jobs") == 3999
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_wrong_zone_is_corrected_by_the_setting_and_rebuild(tmp_path):
    folder = write(tmp_path / "in", {"log": submit(1, 0)})
    hours = f"select (epoch(event_at) - {T0}) / 3600 from events"
    ingest("data", folder, timezone="Asia/Tokyo")
    repair.rebuild(tmp_path / "data", UTC)
    assert one("data", hours) == -9
    ingest("data", folder, timezone="Europe/Zurich")
    assert one("data", hours) == -1
    shutil.rmtree(folder)
    repair.rebuild(tmp_path / "data", Settings(timezone="UTC", sources=(Source(str(folder), "America/Chicago"),)))
    assert one("data", hours) == 6


def test_compaction_keeps_every_row_and_deletes_a_run_later(tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "COMPACT_AFTER_BATCHES", 3)
    folder, files = tmp_path / "in", []
    for n in range(1, 6):
        ingest("data", write(folder, {f"history{n}": finished(n), f"log{n}": life(n)}))
        files.append(len(list(tmp_path.glob("data/lake/ads/*"))))
        assert one("data", "select count(ad) from job_ads") == n
    assert files == [1, 2, 3, 5, 3]
    before = contents("data", ["jobs", "events", "job_ads", "source_files", "ingest_runs"])
    repair.rebuild(tmp_path / "data", UTC)
    assert contents("data", before) == before


def test_the_window_leaves_derived_tables_and_the_lake_whole(tmp_path):
    settings = msgspec.structs.replace(UTC, warehouse=Warehouse(keep_days=1))
    folder = write(tmp_path / "in", {"log": life(1) + submit(2, 0), "q": queued(2, ServerTime=T0) + queued(2)})
    ingest("data", folder, settings=settings)
    assert rows("data", "select cluster_id from events") == [(2,)]
    assert one("data", "select count(*) from queue_snapshots") == 1
    ingest(
        "data", write(folder, {"again": life(1)[len(submit(1, 0)) :] + life(2)[len(submit(2, 0)) :]}), settings=settings
    )
    assert rows("data", "select cluster_id, total_seconds from job_delays order by 1") == [(1, 110), (2, 110)]
    repair.rebuild(tmp_path / "data", UTC)
    assert one("data", "select (select count(*) from events), (select count(*) from queue_snapshots)") == (6, 2)


def test_a_lake_of_format_1_opens_whole(tmp_path):
    """Never regenerate this fixture: it stands for what users have stored."""
    shutil.copytree(FIXTURES / "lake-format-1", tmp_path / "data" / "lake")
    cli("rebuild")
    assert rows(
        "data", "select global_job_id, exit_code, ad['owner'] from jobs join job_ads using (global_job_id) order by 1"
    ) == [
        (f"ap1#1.0#{T0}", 3, '"ann"'),
        (f"ap1#4.0#{T0}", 0, '"ann"'),
    ]
    assert one("data", "select schedd, pending_seconds, run_seconds, epoch(submitted_at) from job_delays") == (
        "ap1",
        10,
        100,
        T0 + 6 * 3600,
    )
    assert one("data", "select node, cause, exit_code, evidence from dag_diagnoses") == ("A", "job_exit", 3, "no input")
    counts = (
        one("data", f"select count(*) from {name}")
        for name in ("queue", "job_runs", "machine_resources", "ingest_runs")
    )
    assert (*counts, one("data", "select kind from ingest_issues")) == (1, 1, 1, 2, "record")


def test_a_lake_of_format_3_opens_whole(tmp_path):
    """Never regenerate this fixture. A centre took six jobs of an hour from ap1, and then forgot the owner of the second.

    It has retired entries, and a dagman.out that was stored in two pieces.
    """
    shutil.copytree(FIXTURES / "lake-format-3", tmp_path / "data" / "lake")
    cli("rebuild")
    assert rows("data", "select acct_group, sum(core_hours) from usage_daily group by 1") == [("bio", 6)]
    assert rows("data", "select cluster_id from jobs where owner like 'forgotten-%'") == [(2,)]
    assert rows("data", "select distinct cluster_id from events order by 1") == [(1,), (3,), (4,), (5,), (6,)]
    assert one("data", "select dag_path, node, exit_code from dag_diagnoses") == ("ap1:/srv/made-up/home/x.dag", "A", 3)
    assert one("data", "select count(*) from source_files") == 13


def test_a_lake_of_a_later_format_is_refused(tmp_path, folder):
    (tmp_path / "data/lake/FORMAT").write_text("99\n")
    assert "upgrade condorlake" in cli("ingest", folder, status=1).stderr
