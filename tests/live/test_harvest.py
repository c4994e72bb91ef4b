import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, SAMPLE, cli, one, rows, wait_until, write
from tests.pool import SCHEDDS

pytestmark = pytest.mark.live
AP1, AP2 = SCHEDDS
NEVER = "request_memory = 999999"


def ids(relation):
    return {job_id for (job_id,) in rows("data", f"select global_job_id from {relation}")}


def gaps():
    return rows("data", "select path, reason from ingest_issues where kind = 'gap'")


def test_nightly_has_what_condor_q_and_condor_history_have(new_pool, on_shared_prefect):
    pool = new_pool()
    for schedd in SCHEDDS:
        pool.submit("", NEVER, count=2, schedd=schedd)
        pool.finish("exit 3", "environment = A=hunter2", count=3, schedd=schedd)
    pool.submit("", NEVER, "max_materialize = 2", count=50)
    pool.submit("", NEVER, '+Note = "caf\udce9"')
    wait_until(lambda: len(pool.ids("condor_q", "-allusers")) == 7 and len(pool.ids("condor_history")) == 6, "the jobs")
    assert pool.cli("nightly").stderr == ""
    assert ids("queue") == pool.ids("condor_q", "-allusers")
    assert ids("jobs") == (before := pool.ids("condor_history"))
    assert one("data", "select sum(jobs) from overview where state = 'unmaterialized'") == 48
    assert one("data", "select count(ad['environment']), min(exit_code) from job_ads, jobs") == (0, 3)
    assert one("data", "select total from machine_resources where resource = 'licenses'") == 4

    pool.finish(schedd=AP2)
    pool.run("condor_rm", "-name", AP2, "-all")
    wait_until(lambda: len(pool.ids("condor_history")) == 9, "history")
    pool.cli("nightly")
    assert ids("jobs") == pool.ids("condor_history") > before
    assert ids("queue") == pool.ids("condor_q", "-allusers")  # ap2's is now empty
    assert one("data", "select sum(records) from internal.streams where form = 'history_reply'") == 9
    assert one("data", "select count(distinct snapshot_at) from queue_snapshots where schedd = ?", AP1) == 2

    pool.cli("ingest", pool.folder / "spool", pool.folder / "spool2")
    assert one("data", "select count(*) from jobs") == 9
    assert rows("data", "from ingest_issues") == []


def test_a_centre_counts_once_what_both_the_network_and_an_access_points_lake_give(new_pool, tmp_path):
    pool = new_pool()
    for schedd in SCHEDDS:
        pool.submit("", NEVER, schedd=schedd)
        pool.finish("echo no such table >&2; exit 3", schedd=schedd)
    wait_until(lambda: len(pool.ids("condor_history")) == 2, "history")
    settings = {
        "ap.toml": f'follow = true\nmachine = "ap1"\n[pool]\nname = "as ap1 calls it"\ninclude = ["{AP1}"]',
        "condorlake.toml": '[pool]\n[[source]]\npath = "ap/lake"',
    }
    write(tmp_path, settings)
    for _ in range(2):
        pool.cli("ingest", "--no-load", "--data", "ap", "--config", "ap.toml")
        pool.cli("ingest")
        pool.cli("status")
        assert ids("jobs") == pool.ids("condor_history") and ids("queue") == pool.ids("condor_q", "-allusers")
        counts = "select (select count(*) from jobs), (select count(*) from queue), count(*) from job_attempts"
        assert one("data", counts) == (2, 2, 2)
        assert rows("data", "select distinct pool from pool_samples") == [("default",)]
        assert rows("data", "select schedd from job_diagnoses where evidence like '%no such table%'") == [(AP1,)]
        assert rows("data", "select distinct schedd from events") == [(AP1,)]

    # The centre may no longer ask that schedd, whose queue still comes with its lake.
    write(tmp_path, {"condorlake.toml": f'[pool]\nexclude = ["{AP1}"]\n[[source]]\npath = "ap/lake"'})
    pool.cli("ingest", "--no-load", "--data", "ap", "--config", "ap.toml")
    for _ in range(2):
        pool.cli("ingest")
        assert ids("queue") == pool.ids("condor_q", "-allusers")
    assert rows("data", "from ingest_issues") == []


@pytest.mark.timed
def test_a_frozen_or_dead_schedd_costs_only_itself(new_pool, tmp_path):
    pool = new_pool("MASTER_BACKOFF_CONSTANT = 3600")
    write(tmp_path, {"condorlake.toml": "[pool]\ndeadline_seconds = 5\nretries = 0"})
    for schedd in SCHEDDS:
        pool.finish(schedd=schedd)
    frozen = pool.schedd_process(AP2)
    frozen.send_signal(signal.SIGSTOP)
    try:
        assert f"schedd:{AP2}: no answer within 5 s" in pool.cli("ingest", status=3).stderr
    finally:
        frozen.send_signal(signal.SIGCONT)
    assert rows("data", "select schedd from jobs") == [(AP1,)]
    assert f"STALE  schedd:{AP2}" in pool.cli("status", status=1).stdout
    pool.cli("ingest")
    pool.cli("status")
    assert ids("jobs") == pool.ids("condor_history")

    frozen.kill()
    assert f"schedd:{AP2}" in pool.cli("ingest", status=3).stderr
    write(tmp_path, {"condorlake.toml": f'[pool]\nexclude = ["{AP2}"]'})
    pool.cli("ingest")
    pool.cli("status")


def test_a_schedd_that_lost_its_queue_reuses_cluster_numbers(new_pool):
    pool = new_pool()
    cluster, first = pool.finish("exit 1")
    pool.cli("ingest", "--pool", first)
    pool.stop()
    (pool.folder / "spool" / "job_queue.log").unlink()
    pool.resume()
    again, second = pool.finish("exit 2")
    pool.cli("ingest", "--pool", second, pool.folder / "log" / "EventLog")
    assert again == cluster
    for relation in ("jobs", "job_delays"):
        assert rows("data", f"select schedd, cluster_id, exit_code from {relation} order by 3") == [
            (AP1, cluster, 1),
            (AP1, cluster, 2),
        ]
    assert gaps() == []


def test_a_capped_answer_and_history_that_rotated_away_are_gaps(new_pool):
    small = "ap2.MAX_HISTORY_LOG = 9000\nap2.MAX_HISTORY_ROTATIONS = 1\n"
    pool = new_pool(small + "HISTORY_HELPER_MAX_HISTORY = 6\n")
    for schedd in SCHEDDS:
        pool.finish(count=2, schedd=schedd)
    pool.cli("ingest", "--pool")
    assert gaps() == []
    for schedd in SCHEDDS:
        pool.finish(count=12, schedd=schedd)
    pool.cli("ingest", "--pool")
    found = {path: reason for path, reason in gaps() if reason.startswith("history")}
    assert "HISTORY_HELPER_MAX_HISTORY" in found[f"schedd:{AP1}"]
    assert "no longer reaches back" in found[f"schedd:{AP2}"]
    assert pool.cli("status").stdout.count("@localhost: history ") == 2
    pool.cli("ingest", pool.folder / "spool")
    assert one("data", "select count(*) from jobs where schedd = ?", AP1) == 14


def test_init_warns_of_short_retention(new_pool, tmp_path):
    pool = new_pool()
    with (pool.folder / "client.conf").open("a") as file:
        file.write("MAX_HISTORY_LOG = 20 * 1000\n")
    assert "raise MAX_HISTORY_LOG (now 20000)" in pool.cli("init", "--config", "etc/site.toml").stderr
    assert "already exists" in pool.cli("init", "--config", "etc/site.toml", status=2).stderr
    pool.cli("ingest", "--config", "etc/site.toml")


def test_a_dag_is_followed_until_it_has_ended(pool, tmp_path):
    job = "executable = job.sh\nerror = err\nrequest_memory = 32\ntransfer_input_files = later\nshould_transfer_files = yes\nqueue"
    folder = pool.workdir(
        {"x.dag": "JOB A a.sub", "a.sub": job, "x.dag.dagman.out": "", "job.sh": "#!/bin/sh\necho no luck >&2; exit 4"}
    )
    pool.run("condor_submit_dag", "x.dag", cwd=folder)
    cluster, plain = pool.finish(schedd=AP2)
    wait_until(lambda: "Hold reason" in (folder / "x.dag.dagman.out").read_text(), "the hold")
    assert "HISTORY" not in pool.cli("init").stderr
    pool.cli("ingest")
    query = "select dag_status, cause, evidence, cluster_id from dag_diagnoses where dag_path = ?"
    status, cause, _, held = one("data", query, str(folder / "x.dag"))
    assert (status, cause) == ("running", "held")
    assert one("data", "select records from source_files where path = ?", str(plain / "job.log")) >= 3
    assert (
        one("data", "select outcome from job_delays where schedd = ? and cluster_id = ?", AP2, cluster) == "succeeded"
    )

    (folder / "later").touch()
    pool.run("condor_release", held)
    wait_until(lambda: "EXITING" in (folder / "x.dag.dagman.out").read_text(), "the DAG")
    pool.cli("ingest")
    assert one("data", query, str(folder / "x.dag")) == ("failed", "job_exit", "no luck", held)


@pytest.mark.timeout(1800)
def test_an_installed_copy_outside_the_checkout(pool, tmp_path):
    """From git, and then from a wheel. The dependencies, which take most of the time, are installed only once."""

    def run(*command, cwd=None):
        environment = os.environ | pool.env | {"PREFECT_HOME": str(tmp_path / "prefect")}
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, cwd=cwd)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "venv", "venv")
    pip, command = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/condorlake"
    run(pip, "wheel", "--no-deps", "--wheel-dir", "dist", checkout := f"git+file://{ROOT}")
    [wheel] = Path("dist").glob("*.whl")
    for origin, source in (("git", checkout), ("wheel", wheel)):
        run(pip, "uninstall", "--yes", "condorlake")
        assert not command.exists()
        run(pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", source)
        assert not {path.name for path in Path("venv").glob("lib/*/site-packages/*")} & {"sql", "flows", "pipeline"}
        cluster, _ = pool.finish()
        run(command, "init", cwd=(folder := write(tmp_path / origin, {})))
        run(command, "nightly", cwd=folder)
        story = json.loads(run(command, "job", cluster, "--schedd", AP1, "--format", "json", cwd=folder))
        assert story["job"][0]["exit_code"] == 0

    run(pip, "uninstall", "--yes", "htcondor")
    files = ("--data", tmp_path / "files")
    run(command, "ingest", SAMPLE, *files, cwd=folder)
    run(command, "report", "--output", "page.html", *files, cwd=folder)
    assert "memory_waster" in run(command, "resources", *files, cwd=folder)
    assert cli("sql", "from ingest_issues where kind = 'value'", *files, "--format", "json").stdout == "[]\n"
