"""A whole data folder of each released format. Never regenerate these fixtures: they stand for what users have stored.

Each has five nights, each with job N in history and in a log, and a compaction. Odd jobs are of the project "odd", which
an extra column and an own view show. A DAG was running on the first night, and had failed by the second.
"""

import os
import subprocess

import pyarrow.parquet as pq
import pytest

from tests.helpers import COMMAND, FIXTURES, cli, cli_json, contents, finished, one, rows, write

pytestmark = pytest.mark.slow

READERS = [
    "overview",
    "summary",
    "resources",
    "diagnose",
    "diagnose --dag x.dag",
    "job 1.0",
    "report --output page.html",
    "status",
    "export",
    "gather 1.0 --output job.tar.gz",
]


@pytest.fixture(autouse=True, params=["data-folder-1.0.0.tar.xz", "data-folder-format-2.tar.xz"])
def _released_folder(request, tmp_path, monkeypatch):
    monkeypatch.setenv("CONDOR_CONFIG", "ONLY_ENV")  # so that `gather` asks no pool
    subprocess.run(["tar", "xf", FIXTURES / request.param, "--no-same-owner"], cwd=tmp_path, check=True)
    # Or `status` would call the sources stale.
    with (tmp_path / "condorlake.toml").open("a") as settings:
        settings.write("[alerts]\nstale_hours = 1000000\n")


def test_sql_works_before_the_first_run():
    assert cli_json("sql", "from projects order by jobs") == [
        {"project": "even", "jobs": 2},
        {"project": "odd", "jobs": 3},
    ]


@pytest.mark.parametrize("command", READERS)
def test_before_the_first_run_a_command_works_or_says_to_rebuild(command):
    done = subprocess.run([*COMMAND, *command.split()], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert done.returncode == 0 or (done.returncode == 1 and "condorlake rebuild" in done.stderr), done.stderr


def test_the_first_run_keeps_every_row(tmp_path):
    write(tmp_path / "in", {"history.6": finished(6, ProjectName="even")})
    cli("ingest")
    assert rows("data", "from projects order by project") == [("even", 3), ("odd", 3)]
    assert one("data", "select count(*) from job_ads") == 6
    assert rows("data", "select cluster_id, total_seconds from job_delays order by 1") == [
        (cluster, 110) for cluster in range(1, 6)
    ]
    assert one("data", "select dag_path, status from dag_runs") == ("/srv/made-up/in/x.dag", "failed")
    assert one("data", "select node, exit_code, blocked_nodes, evidence from dag_diagnoses") == ("A", 3, 1, "no input")
    assert one("data", "select queue.cluster_id, slots.machine from queue, slots") == (30, "n1")
    assert not (tmp_path / "data/.warehouse.duckdb.seal").exists()
    cli("status", "--verify")
    cli("export", "--table", "jobs")
    assert sorted(pq.read_table("data/export/jobs")["project"].to_pylist()) == ["even"] * 3 + ["odd"] * 3
    before = contents("data")
    cli("rebuild")
    assert contents("data") == before


def test_a_dag_that_moves_after_the_upgrade_stays_one_run(tmp_path):
    stored = pq.read_table("data/lake/dags").sort_by("stream").to_pylist()
    files = {os.path.basename(file["path"]): file["text"] for file in stored if file["path"] and file["text"]}
    moved = write(tmp_path / "in", files)
    os.utime(moved / "x.dag.dagman.out", (1772370002, 1772370002))  # as it was when it was read
    cli("ingest")
    assert rows("data", "select dag_path, status from dag_runs") == [(str(moved / "x.dag"), "failed")]
