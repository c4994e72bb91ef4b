"""A command acts on exactly the jobs that its text is about. tests/live/test_commands.py runs them."""

import shlex
from pathlib import Path

import classad2

from tests.helpers import FIXTURES, cli, cli_json, dagman_out, event, node_job, one, queued, write


def held(cluster, proc, used, schedd="ap1"):
    reason = f"Job has gone over cgroup memory limit of 1024 megabytes. Peak usage: {used} megabytes."
    return queued(cluster, proc, schedd, JobStatus=5, HoldReasonCode=34, HoldReason=reason, RequestMemory=1024)


def test_one_command_for_the_jobs_of_a_cluster_with_one_cause():
    procs = [0, 1, 2, 3, 5, 8, 9, 10, 14]
    queue = "".join(held(21, proc, 1100 + 200 * proc) for proc in procs) + held(21, 0, 1100, "ap2") + held(22, 0, 1100)
    queue += queued(21, 4, JobStatus=5, HoldReasonCode=1, HoldReason="via condor_hold (by user ann)")
    groups = cli_json("diagnose", write(Path("in"), {"queue": queue}), "--section", "jobs")
    assert sorted((row["schedd"], row["job_ids"]) for row in groups) == [
        ("ap1", "21.0-3, 21.5, 21.8-10, 21.14"), ("ap1", "21.4"), ("ap1", "22.0"), ("ap2", "21.0"),
    ]  # fmt: skip
    [words] = (shlex.split(row["next_command"]) for row in groups if row["jobs"] > 1)
    assert words[:4] == ["condor_qedit", "-name", "ap1", "-constraint"] and words[8:] == ["condor_release", *words[1:5]]
    assert words[5] == "RequestMemory" and int(words[6]) > 1100 + 200 * 14
    ads = [{"ClusterId": c, "ProcId": p, "JobStatus": s} for c in (21, 22) for p in range(16) for s in (2, 5)]
    chosen = [ad for ad in ads if classad2.ExprTree(words[4]).eval(classad2.ClassAd(ad))]
    assert chosen == [{"ClusterId": 21, "ProcId": proc, "JobStatus": 5} for proc in procs]


def test_jobs_that_asked_for_different_sizes_or_lack_different_files():
    queue = held(1, 0, 1100) + held(1, 1, 1100).replace("1024", "128000")
    reason = "Transfer input files failure at access point ap. Details: reading from file /a/{}: (errno 2) No such file"
    queue += "".join(
        queued(2, n, JobStatus=5, HoldReason=reason.format(name)) for n, name in enumerate(["x.fa", "y.pt"])
    )
    files, small, large = (row["advice"] for row in cli_json("diagnose", write(Path("in"), {"q": queue}))["jobs"])
    assert "each of 2 files (x.fa, y.pt)" in files
    assert "1.0 RequestMemory 2048 " in small and "1.1 RequestMemory 256000 " in large


def test_where_the_schedd_is_unknown_the_hold_must_agree_too(load):
    db = load(log=event(12, 7, 50, "Job was held.", "\tJob credentials are not available", "\tCode 4 Subcode 0"))
    assert one(db, "select advice from job_diagnoses").endswith(
        "on its access point: condor_release -constraint"
        " 'JobStatus == 5 && ClusterId == 7 && ProcId == 0 && HoldReasonCode == 4'"
    )


def test_a_rerun_has_the_options_but_not_the_starting_point(load):
    words = "dagman -Dag x.dag -MaxIdle 1000 -MaxJobs 2 -force -load_save here -DoRescueFrom 1 -AlwaysRunPost".split()
    lines = ["Using DAGMan config file: /etc/slow.conf", "DAGMAN_MAX_JOBS_IDLE setting: 1000"]
    lines += (f'argv[{at}] == "{word}"' for at, word in enumerate(words))
    files = {"x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*lines, *node_job("A", 1, 1))}
    files["x.dag.condor.sub"] = 'My.JobBatchName = "my run"\nenvironment = "A=b"\n+Project = "x"\nqueue\n'
    query = "select split_part(next_command, '-update_submit ', 2) from dag_diagnoses"
    options = "-maxjobs 2 -alwaysrunpost -batch-name 'my run' -append '+Project = \"x\"'"
    assert one(load(files), query) == f"{options} -config /etc/slow.conf x.dag"
    assert one(load(files | {"x.dag": "CONFIG /etc/slow.conf\nJOB A s"}), query) == f"{options} x.dag"


def test_the_letter_keeps_a_clusters_causes_apart():
    cli("ingest", FIXTURES / "diagnosis" / "mail-mixes-exit-codes")
    letter = cli("diagnose", "--owner", "alice").stdout
    assert "Job 10.0: failed with exit code 127" in letter and "Job 10.4: failed with exit code 2" in letter
    assert "3 jobs (10.1-3): failed with exit code 1," in letter
