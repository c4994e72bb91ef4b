"""idle_reasons against condor_q -better-analyze."""

import re

import pytest

from tests.helpers import dicts, wait_until

pytestmark = pytest.mark.live

START = "START = (TARGET.Banned =!= true) && (TARGET.RequestCpus =!= 3)\n"
# Submit commands, why the job waits while the pool is full, and a word of the clause to blame.
KINDS = [
    (["request_memory = 900000"], "requirements", "TARGET.Memory"),
    (["request_cpus = 99"], "requirements", "TARGET.Cpus"),
    (["request_disk = 900T"], "requirements", "TARGET.Disk"),
    (["request_gpus = 3"], "requirements", "TARGET.GPUs"),
    (["request_licenses = 5"], "requirements", "TARGET.licenses"),
    (['requirements = OpSysAndVer == "CentOS6"'], "requirements", "CentOS6"),
    (["requirements = TARGET.HasTeleporter"], "requirements", "HasTeleporter"),
    (['requirements = regexp("^far", Machine) || Machine == "x"'], "requirements", "^far"),
    (["request_gpus = 1", "require_gpus = Capability >= 9.0"], "requirements", "countMatches"),
    (["+Banned = true"], "refused", "Banned"),
    (["request_cpus = 3"], "refused", "RequestCpus"),
    (["request_cpus = 1"], "busy", ""),
    (["request_cpus = 16", "request_memory = 16000"], "busy", ""),
    (["request_gpus = 2"], "busy", ""),
]


def analysis(pool, cluster):
    """How many slots match both ways, how many refuse the job, and the conditions that none meets."""
    said = pool.run("condor_q", "-better-analyze", f"{cluster}.0")
    slots = int(re.search(r"Of (\d+) (?:machines|slots)", said)[1])
    rejected = int(re.search(r"(\d+) (?:slots )?are rejected by your job", said)[1])
    refusing = int(re.search(r"(\d+) (?:slots )?reject your job", said)[1])
    return slots - rejected - refusing, refusing, " ".join(re.findall(r"(?m)^\[\d+\] +0 +(.*)", said))


def reasons(pool):
    pool.cli("ingest", "--pool", "--data", "data")
    return {row["cluster_id"]: row for row in dicts("data", "from idle_reasons")}


def test_reasons_agree_with_better_analyze_and_a_full_pool_makes_no_job_unmatchable(new_pool):
    pool = new_pool(START)
    hopeless = {pool.submit("exit 0", *kind[0])[0]: kind for kind in KINDS if kind[1] != "busy"}
    found = reasons(pool)
    for cluster, (_, waits_for, word) in hopeless.items():
        matching, refusing, unmet = analysis(pool, cluster)
        row = found[cluster]
        if refusing and word == "TARGET.Disk":  # since HTCondor 25.12 the slot checks the disk, and the job does not
            assert (row["is_unmatchable"], row["waits_for"]) == (True, "refused") and "disk" in row["reason"].lower()
            continue
        assert (row["matching_slots"], row["is_unmatchable"], row["waits_for"]) == (matching, True, waits_for)
        assert (refusing > 0) == (waits_for == "refused")
        assert word.lower() in row["reason"].lower() and (refusing or word.lower() in unmet.lower())

    filler, _ = pool.submit("sleep 900", "request_cpus = 8", "request_gpus = 1", "request_memory = 8000", count=2)
    wait_until(lambda: pool.statuses(filler) == ["2", "2"], "the pool to fill")
    wait_until(lambda: sorted(pool.run("condor_status", "-af", "Cpus").split()) == ["0", "8", "8"], "the slots' ads")
    patient = [pool.submit("exit 0", *kind[0])[0] for kind in KINDS if kind[1] == "busy"]
    found = reasons(pool)
    assert {cluster for cluster, row in found.items() if row["is_unmatchable"]} == set(hopeless)
    assert [(found[cluster]["is_unmatchable"], found[cluster]["waits_for"]) for cluster in patient] == [
        (False, "busy")
    ] * 3
    # condor_q counts a partitionable slot at its whole size. As they are now, only the two busy slots fit a small job.
    assert {cluster for cluster in found if analysis(pool, cluster)[0]} == set(patient)
    assert [found[cluster]["matching_slots"] for cluster in patient] == [2, 0, 0]
    # That they were only waiting is shown by their running.
    pool.run("condor_rm", filler)
    wait_until(lambda: not any(map(pool.statuses, patient)), "the waiting jobs to run")
