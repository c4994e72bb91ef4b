import json
import os
import signal
import subprocess
import tarfile

import pytest

from tests.helpers import COMMAND, cli, wait_until, write
from tests.pool import SCHEDDS, TOOL

SECRETS = ("env-hunter2", "conf-swordfish", "plain-looking-value")
OWN_FILES = ("output = out.$(Process)", "error = err.$(Process)")
ENVIRONMENT = f'environment = "DB_PASSWORD={SECRETS[0]} LOGIN={SECRETS[2]}"'
TOOLS = ("condor_q", "condor_history", "condor_fetchlog", "condor_config_val", "condor_version")


def unpacked(path):
    with tarfile.open(path) as archive:
        files = {
            member.name.partition("/")[2]: archive.extractfile(member).read().decode()
            for member in archive
            if member.isfile()
        }
    manifest = json.loads(files["manifest.json"])
    assert {item["file"] for item in manifest["included"]} == files.keys() - {"manifest.json"}
    assert not [secret for secret in SECRETS for text in files.values() if secret in text]
    return files, {item["file"]: item["why"] for item in manifest["missing"]}


@pytest.mark.live
def test_bundles_of_every_kind_of_job_and_from_the_lake_alone(new_pool, tmp_path):
    pool = new_pool()
    with (pool.folder / "client.conf").open("a") as file:
        file.write(f"SITE_DB_PASSWORD = {SECRETS[1]}\nSITE_DB_OPTIONS = -p $(SITE_DB_PASSWORD)\n")
    # The pool's tools live in its own root file system.
    for tool in TOOLS:
        (write(tmp_path / "bin", {tool: f'#!/bin/sh\nexec {TOOL} run {pool.folder} {tool} "$@"\n'}) / tool).chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    clusters = {
        "running": pool.submit("sleep 600", ENVIRONMENT)[0],
        "held": pool.submit("", ENVIRONMENT, "transfer_input_files = absent", "should_transfer_files = yes")[0],
        "idle": pool.submit("", ENVIRONMENT, "request_memory = 999999")[0],
        "completed": pool.finish("env; echo last words >&2", ENVIRONMENT, *OWN_FILES, count=2)[0],
    }
    wait_until(lambda: pool.statuses(clusters["running"]) + pool.statuses(clusters["held"]) == ["2", "5"], "the jobs")
    wait_until(lambda: pool.run("condor_status", "-master", "-af", "Name").strip(), "the master's first ad")

    for status, cluster in clusters.items():
        pool.cli("gather", f"{cluster}.0", "--output", "b.tar.gz", env=env)
        files, missing = unpacked("b.tar.gz")
        assert f"ClusterId = {cluster}\n" in files["job/ad.txt"] and f"{cluster}.0" in files["job/queue.txt"]
        assert f"status: {status}" in files["job/story.txt"]
        assert f"({cluster:03d}.000.000)" in files["job/events.log"] and ".001.000)" not in files["job/events.log"]
        assert {"logs/MasterLog", "logs/SchedLog", "logs/ShadowLog", "job/analysis.txt"} <= files.keys()
        assert "SITE_DB_PASSWORD = ***" in files["host/condor-config.txt"]
        if status == "idle":
            assert "Memory" in files["job/analysis.txt"] and "no execute machine" in missing["execute/StartLog"]
        else:
            assert {"execute/MasterLog", "execute/StartLog", "execute/StarterLog"} <= files.keys(), missing
    assert files["job/stderr.txt"] == "last words\n" and "DB_PASSWORD=***" in files["job/stdout.txt"]

    options, no_tools = ("--until", "2020-01-01", "--schedd", SCHEDDS[0]), {"PATH": str(tmp_path / "absent")}
    pool.cli("gather", clusters["idle"], "--output", "b.tar.gz", *options, env=no_tools)
    files, missing = unpacked("b.tar.gz")
    assert files["logs/SchedLog"] == "" and "0 meet the job's requirements" in files["job/analysis.txt"]
    assert "not installed" in missing["host/condor-version.txt"]
    pool.cli("gather", "999.0", "--output", "c.tar.gz", status=1)

    pool.cli("ingest", "--pool", pool.folder / "log" / "EventLog")
    pool.stop()
    for log in pool.folder.glob("work/*/*"):
        log.unlink()
    pool.cli("gather", clusters["completed"], "--output", "b.tar.gz", env=env)
    files, missing = unpacked("b.tar.gz")
    assert "JobStatus = 4" in files["job/ad.txt"] and "Job terminated." in files["job/events.log"]
    assert {"job/stdout.txt", "execute/StartLog"} <= missing.keys()


NO_POOL = {
    "CONDOR_CONFIG": "ONLY_ENV",
    "_CONDOR_COLLECTOR_HOST": "127.0.0.1:1",
    "_CONDOR_NETWORK_INTERFACE": "127.0.0.1",
}


@pytest.mark.slow
def test_a_dag_job_from_the_lake_and_the_profile_alone(sample_data):
    cli("gather", "99.0", "--output", "b.tar.gz", "--data", sample_data, env=NO_POOL)
    assert "no gain constants" in unpacked("b.tar.gz")[0]["job/diagnosis.txt"]
    cli("gather", "--output", "b.tar.gz", env=NO_POOL)
    files = unpacked("b.tar.gz")[0]
    assert {name.partition("/")[0] for name in files} == {"host", "manifest.json"} and "host/uname.txt" in files


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_scratch_files(tmp_path, interrupt):
    (write(tmp_path / "bin", {"uname": f"#!/bin/sh\ntouch {tmp_path}/started; sleep 600\n"}) / "uname").chmod(0o755)
    scratch, env = (
        write(tmp_path / "scratch", {}),
        os.environ | NO_POOL | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"},
    )
    with subprocess.Popen([*COMMAND, "gather", "--output", "b.tar.gz", "--scratch", scratch], env=env) as process:
        wait_until((tmp_path / "started").exists, "the slow command")
        assert list(scratch.iterdir())
        process.send_signal(interrupt)
    assert process.returncode == 130 and not list(scratch.iterdir()) and not list(tmp_path.glob("*tar.gz*"))
