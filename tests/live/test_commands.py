"""The printed commands, run on a pool whose two schedds have the same job ids."""

import json
import re
from pathlib import Path

import pytest

from tests.helpers import wait_until
from tests.pool import SCHEDDS

pytestmark = pytest.mark.live

ATTRIBUTES = "ProcId", "JobStatus", "NumHolds", "AllowedJobDuration"


def diagnosis(pool, section):
    Path("condorlake.toml").write_text('follow = true\ntimezone = "UTC"\n')
    pool.cli("ingest", "--pool")
    options = "--owner", "pooluser", "--section", section, "--format", "json"
    return json.loads(pool.cli("diagnose", *options).stdout)


def test_a_command_mends_every_job_of_its_cause_and_no_other(new_pool):
    pool = new_pool("NUM_CPUS = 32\n")
    # Jobs 3 and 7 lack an input. The other ten run out of time, unless they are given more.
    script = "grep -q '^AllowedJobDuration = 2$' $_CONDOR_JOB_AD && sleep 600; exit 0"
    files = (
        "should_transfer_files = yes",
        "gone = $(Process) == 3 || $(Process) == 7",
        "transfer_input_files = $CHOICE(gone, job.sh, no)",
    )
    clusters = {pool.submit(script, "allowed_job_duration = 2", *files, count=12, schedd=name)[0] for name in SCHEDDS}
    assert clusters == {1}
    wait_until(lambda: all(pool.statuses(1, name) == ["5"] * 12 for name in SCHEDDS), "the holds")

    def queue(name):
        return pool.run("condor_q", "-name", name, "-af", *ATTRIBUTES).splitlines()

    before = {name: queue(name) for name in SCHEDDS}
    groups = {(row["schedd"], row["remedy"]): row for row in diagnosis(pool, "jobs")}
    assert {key: row["jobs"] for key, row in groups.items()} == {
        (name, remedy): jobs for name in SCHEDDS for remedy, jobs in (("raise_time", 10), ("provide_input", 2))
    }
    other, own = SCHEDDS  # the tools use the first by default
    pool.run("sh", "-c", groups[own, "raise_time"]["next_command"])
    wait_until(lambda: len(queue(own)) == 2, "ten jobs to end")
    assert queue(own) == [before[own][3], before[own][7]]
    Path(re.search(r"input file (\S+) did", groups[own, "provide_input"]["advice"])[1]).touch()
    pool.run("sh", "-c", groups[own, "provide_input"]["next_command"])
    wait_until(lambda: "allowed job duration" in pool.run("condor_q", "-name", own, "1.7", "-af", "HoldReason"), "1.7")
    assert pool.run("condor_history", "-name", own, "-af", "ExitCode").split() == ["0"] * 10
    assert queue(other) == before[other]


def test_a_throttled_dag_reruns_with_its_options(new_pool):
    pool = new_pool()
    files = {"x.dag": "".join(f"JOB {node} a.sub\n" for node in "ABC"), "my.conf": "DAGMAN_MAX_SUBMIT_ATTEMPTS = 2\n"}
    files |= {
        "a.sub": "executable = a.sh\nrequest_memory = 32\nrequest_disk = 1024\nqueue\n",
        "a.sh": "#!/bin/sh\nexit 1\n",
    }
    options = "-maxjobs", 1, "-maxidle", 3, "-maxpre", 4, "-config", "my.conf", "-priority", 7, "-AlwaysRunPost"
    options += "-batch-name", "my run", "-append", '+Project = "a b"'
    pool.run("condor_submit_dag", *options, "x.dag", cwd=(folder := pool.workdir(files)))
    log = folder / "x.dag.dagman.out"
    wait_until(lambda: log.exists() and "EXITING WITH STATUS 1" in log.read_text(), "the DAG to fail")
    wait_until(lambda: not pool.ids("condor_q"), "DAGMan to leave the queue")
    first = (folder / "x.dag.condor.sub").read_text()
    [command] = {row["next_command"] for row in diagnosis(pool, "causes")}
    (folder / "a.sh").write_text("#!/bin/sh\n")
    pool.run("sh", "-c", command)
    wait_until(lambda: "EXITING WITH STATUS 0" in log.read_text(), "the DAG to succeed")
    assert (folder / "x.dag.condor.sub").read_text() == first
    assert re.search(
        r"[1-9]\d* total \w+ deferrals because of -MaxJobs limit \(1\)", log.read_text().rpartition("STARTING UP")[2]
    )
