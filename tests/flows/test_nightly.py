"""The real flow, on real Prefect servers and a real Dask cluster, all on loopback."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from itertools import pairwise
from pathlib import Path

import httpx
import msgspec
import pyarrow.parquet as pq
import pytest

from condorlake import repair
from condorlake.config import Dask
from condorlake.lake.manifest import Manifest
from condorlake.lake.store import Lake
from condorlake.warehouse.extract import RecordParser
from condorlake.warehouse.increments import waves
from tests.benchmarks import workload
from tests.helpers import COMMAND, SAMPLE, UTC, cli, contents, ingest, life, one, wait_until, write
from tests.prefect_server import free_port

BIN = Path(sys.executable).parent
STEPS = ["plan", "read pool", "read files", "commit", "load", "check", "judge", "publish", "export", "notify", "page"]
NEWEST = {"sort": "START_TIME_DESC", "limit": 1}


@pytest.fixture(autouse=True)
def _own_prefect_home(tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    for name, value in {
        "PREFECT_HOME": tmp_path / "prefect",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": 1,
    }.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def start(tmp_path):
    """start(command...) runs it in the background, and ends it with its children after the test."""
    with ExitStack() as stack:

        def end(process):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

        def background(*command):
            log = stack.enter_context((tmp_path / "background.log").open("a"))
            process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, start_new_session=True)
            stack.callback(end, process)
            return process

        yield background


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.slow
def test_the_very_first_night_on_the_embedded_server(tmp_path, sample_data):
    done = cli("nightly", "--config", SAMPLE / "condorlake.toml")
    assert done.stderr == ""
    assert "25 DAG runs" in done.stdout and str(tmp_path / "data" / "warehouse.duckdb") in done.stdout
    assert contents("data") == contents(sample_data)
    assert pq.read_table(tmp_path / "data/export/jobs").num_rows == 276
    assert "Needs attention" in (tmp_path / "data/report.html").read_text()


@pytest.mark.slow
def test_the_embedded_servers_database_is_begun_anew_once_it_is_large(tmp_path):
    write(tmp_path, {"condorlake.toml": 'umask = 0o022\n[[source]]\npath = "log"', "log": life(1)})
    database, runs = tmp_path / "data/prefect/prefect.db", []
    for added_mib in (1, 20, 0):
        assert cli("nightly").stderr == ""
        with closing(sqlite3.connect(database)) as db:
            runs += db.execute("select count(*) from flow_run").fetchone()
            db.execute(f"create table ballast_{added_mib} as select zeroblob({added_mib << 20})")
    assert runs == [1, 2, 1] and database.stat().st_size < 5 << 20
    assert database.parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.slow
def test_failed_and_partial_nights_have_their_status_and_one_line(tmp_path, on_shared_prefect):
    write(tmp_path, {"condorlake.toml": '[[source]]\npath = "log"\n[[source]]\npath = "{gone}"'})
    assert cli("nightly", status=1).stderr.count("\n") == 1
    write(tmp_path, {"log": life(1)})
    assert cli("nightly", status=3).stderr == f"condorlake: error: {tmp_path}/{{gone}}: No such file or directory\n"
    assert one("data", "select count(*) from events") == 3


@pytest.mark.slow
def test_schedule_says_how_to_start_a_server():
    assert "prefect server start" in cli("schedule", status=2).stderr
    assert (
        "prefect server start"
        in cli("schedule", status=1, env={"PREFECT_API_URL": f"http://127.0.0.1:{free_port()}/api"}).stderr
    )
    assert "not a cron expression" in cli("schedule", "--cron", "nightly", status=2).stderr


@pytest.mark.slow
def test_the_schedule_fires_on_a_real_server(tmp_path, start, monkeypatch, request):
    port = free_port()
    monkeypatch.setenv("PREFECT_API_URL", api := f"http://127.0.0.1:{port}/api")
    # As in the README, nothing waits for the server to listen.
    server, environment = [BIN / "prefect", "server"], dict(os.environ)
    request.addfinalizer(lambda: subprocess.run([*server, "stop"], env=environment))
    subprocess.run(
        [*server, "start", "--background", "--host", "127.0.0.1", "--port", str(port), "--no-ui"], check=True
    )
    settings = 'timezone = "Europe/Zurich"\n[schedule]\ncron = "* * * * *"\n[[source]]\npath = "log"\n'
    write(tmp_path, {"condorlake.toml": settings, "log": life(1)})
    # The name that Prefect wants for its scratch folder is taken, as when another account has served a flow.
    monkeypatch.setenv("TMPDIR", str(write(tmp_path / "shared-tmp", {"runner_storage": ""})))
    schedule = start(*COMMAND, "schedule")
    wait_until(lambda: is_listening(port), "the server", 300)

    def listed(kind):
        assert schedule.poll() is None, (tmp_path / "background.log").read_text()
        return httpx.post(f"{api}/{kind}/filter", json={}, timeout=60).json()

    def run_named(state):
        return next((run for run in listed("flow_runs") if run["state"]["name"] == state), None)

    run = wait_until(lambda: run_named("Completed"), "a scheduled run", 300)
    assert run["auto_scheduled"]
    assert one("data", "select (select count(*) from events), max(command) from ingest_runs") == (3, "nightly")
    [deployment] = listed("deployments")
    assert (deployment["schedules"][0]["schedule"]["timezone"], deployment["global_concurrency_limit"]["limit"]) == (
        "Europe/Zurich",
        1,
    )
    assert any("3 events" in artifact["data"] for artifact in listed("artifacts"))

    def get(path, **body):
        return httpx.request("POST" if body else "GET", f"{api}/{path}", json=body or None, timeout=60).json()

    def steps(run, last):
        """The run's tasks by name, each with its log. The server records them a little after the run has ended."""

        def recorded():
            tasks = get("task_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
            ended = {task["name"]: task for task in tasks if task["state_type"] in ("COMPLETED", "FAILED")}
            return ended.keys() >= set(STEPS[: STEPS.index(last) + 1]) and len(ended) == len(tasks) and ended

        tasks = wait_until(recorded, "the run's tasks")
        wait_until(lambda: get("logs/filter", logs={"task_run_id": {"any_": [tasks[last]["id"]]}}), "the last log")
        logs = get("logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
        for task in tasks.values():
            task["log"] = "\n".join(log["message"] for log in logs if log["task_run_id"] == task["id"])
        return tasks

    tasks = steps(run, "page")
    names = {task["id"]: name for name, task in tasks.items()}
    graph = get(f"flow_runs/{run['id']}/graph-v2")["nodes"]
    edges = {(names[parent["id"]], names[child]) for child, node in graph for parent in node["parents"]}
    assert edges >= {*pairwise(STEPS[:-2]), ("publish", "notify"), ("publish", "page")}
    for name, words in {
        "log": "3 records read",
        "read files": "Reading 1 of 1: log",
        "commit": "0 ads, 3 events",
        "load": "wave 1 of 1, 3 records",
        "check": "0 jobs and 3 copies of events",
        "export": "files written",
    }.items():
        assert words in tasks[name]["log"], name

    write(tmp_path, {"other.toml": settings + '[[source]]\npath = "gone"'})
    cli("nightly", "--config", "other.toml", "--data", "other", status=3)
    assert run_named("Partial")["state"]["type"] == "FAILED"

    def fails_in(step, words):
        assert words in cli("nightly", "--config", "condorlake.toml", "--data", "other", status=1).stderr
        [failed] = get("flow_runs/filter", flow_runs={"state": {"name": {"any_": ["Failed"]}}}, **NEWEST)
        tasks = steps(failed, step)
        assert [name for name, task in tasks.items() if task["state_type"] == "FAILED"] == [step]
        assert "publish" not in tasks and words in failed["state"]["message"]
        assert words in tasks[step]["log"]

    (tmp_path / "other/warehouse.duckdb").unlink()
    [part] = (tmp_path / "other/lake/events").iterdir()
    sound = part.read_bytes()
    part.write_bytes(sound[::-1])
    fails_in("load", "lake file missing or damaged")

    # The lake is made to say that the log held two events, where its file has three.
    part.write_bytes(sound)
    lake = Lake(tmp_path / "other/lake")
    state = (found := lake.read()).state
    lake.commit(found, Manifest(streams=[msgspec.structs.replace(state.streams[0], batch=0, records=2)]))
    fails_in("check", "check events_loaded_twice failed")


@pytest.mark.live
def test_the_schedule_also_samples_a_pool(pool, tmp_path, start, monkeypatch, on_shared_prefect):
    monkeypatch.setenv("CONDOR_CONFIG", pool.env["CONDOR_CONFIG"])
    write(tmp_path, {"condorlake.toml": '[schedule]\ncron = "0 0 1 1 *"\nsample_cron = "* * * * *"'})
    schedule = start(*COMMAND, "schedule")
    wait_until(lambda: list(tmp_path.glob("data/lake/inbox/*.zst")), "a sample", 300)
    schedule.terminate()
    assert schedule.wait(60) == 0
    cli("ingest")
    assert one("data", "select max(total) from pool_samples where resource = 'cpus'") == 16


@pytest.fixture
def dask_cluster(tmp_path, start):
    """The address of a scheduler, and its two workers."""
    pytest.importorskip("prefect_dask")
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    start(
        BIN / "dask",
        "scheduler",
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    )
    options = (
        "--host",
        "127.0.0.1",
        "--nthreads",
        1,
        "--no-nanny",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    )
    workers = [start(BIN / "dask", "worker", address, *options) for _ in range(2)]
    wait_until(lambda: (tmp_path / "background.log").read_text().count("Registered to") == 2, "two workers")
    return address, workers


@pytest.mark.slow
def test_a_rebuild_parses_on_dask_and_without_it_here(dask_cluster, monkeypatch, caplog, sample_data):
    monkeypatch.setattr(waves, "DASK_FROM_BYTES", 1)
    monkeypatch.setattr(waves, "_DASK_CONNECT_SECONDS", 3)
    settings = msgspec.structs.replace(UTC, year=2026)
    ingest("data", SAMPLE, settings=settings)
    parsed_here, rows_of = [], RecordParser.rows
    monkeypatch.setattr(
        RecordParser, "rows", lambda self, piece: (parsed_here.append(piece.part.table), rows_of(self, piece))[1]
    )
    for address, tables in ((dask_cluster[0], {"dags"}), (f"tcp://127.0.0.1:{free_port()}", {"ads", "events", "dags"})):
        repair.rebuild(Path("data").resolve(), msgspec.structs.replace(settings, dask=Dask(address)))
        assert set(parsed_here) == tables and contents("data") == contents(sample_data)
        assert ("Parsing the lake here" in caplog.text) == ("ads" in tables)


@pytest.mark.slow
def test_dask_gives_the_same_rows_even_when_a_worker_is_killed(tmp_path, dask_cluster, on_shared_prefect):
    (address, workers), folder = dask_cluster, write(tmp_path / "in", {})
    workload.write_history(folder / "history", 40_000)
    (folder / "sample").symlink_to(SAMPLE)
    write(
        tmp_path,
        {
            "condorlake.toml": f'timezone = "UTC"\n[dask]\naddress = "{address}"\n[[source]]\npath = "in"\n[[source]]\npath = "{SAMPLE}"'
        },
    )

    def writing():
        for worker in workers:
            with suppress(OSError):
                if any("/lake/ads/" in os.readlink(link) for link in Path(f"/proc/{worker.pid}/fd").iterdir()):
                    return worker
        return None

    with subprocess.Popen([*COMMAND, "nightly"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as night:
        worker = wait_until(lambda: writing() or night.poll() is not None, "a worker to write", pause=0.01)
        assert worker is not True, night.communicate()[1]
        worker.kill()
        said = night.communicate(timeout=400)[1]
    assert night.returncode == 0 and "Traceback" not in said, said
    ingest("local", folder, SAMPLE)
    compared = ["jobs", "events", "job_runs", "queue_snapshots", "dag_diagnoses", "source_files"]
    assert contents("data", compared) == contents("local", compared)
