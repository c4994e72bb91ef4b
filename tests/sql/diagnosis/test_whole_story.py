"""A diagnosis weighs what came before a job's end, and how other jobs did."""

from pathlib import Path

from tests.helpers import (
    T0,
    cli,
    dagman_out,
    event,
    execute,
    finished,
    node_job,
    one,
    rows,
    submit,
    write,
)

REMOVED = "Job was aborted.", "\tvia condor_rm (by user ann)"
OUT_OF_DISK = "Shadow exception!", "\tError from slot1@n1: disk usage exceeded request_disk"


def test_an_error_explains_only_a_removal_that_follows_at_once(load):
    began = "".join(submit(job, 0) + execute(job, 10) + event(7, job, 100, *OUT_OF_DISK) for job in (1, 2, 3))
    ended = event(9, 1, 101, *REMOVED) + event(9, 2, 5000, *REMOVED) + execute(3, 110) + event(9, 3, 120, *REMOVED)
    found = rows(
        load(log=began + ended), "select remedy, evidence like '%Before that%' from job_diagnoses order by cluster_id"
    )
    assert found == [("raise_disk", True), ("resume", False), ("resume", False)]


def test_a_hold_some_time_after_an_eviction_at_the_limit(load):
    evicted = event(4, 1, 10 + 72 * 3600, "Job was evicted.", "\t(0) CPU times")
    held = event(12, 1, 80 * 3600, "Job was held.", "\tNot done after 72 hrs", "\tCode 26 Subcode 0")
    remedy, advice = one(
        load(log=submit(1, 0) + execute(1, 10) + evicted + held), "select remedy, advice from job_diagnoses"
    )
    assert remedy == "raise_time" and "It ran for 3 d." in advice


def test_a_hold_for_too_many_starts_is_traced_to_what_ended_them(load):
    starts = "".join(execute(1, 100 * n) + event(7, 1, 100 * n + 50, *OUT_OF_DISK) for n in range(1, 13))
    held = event(12, 1, 2000, "Job was held.", "\tToo many restarts", "\tCode 26 Subcode 0")
    found = one(load(log=submit(1, 0) + starts + held), "select remedy, hold_code, advice from job_diagnoses")
    assert found[:2] == ("raise_disk", 26) and "started 12 times" in found[2]


def test_a_node_that_has_settled_is_not_restarting(load):
    lines = [*node_job("A", 1)[:1], *node_job("A", 1)[1:2] * 30]
    files = {"x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*lines, status=None)}
    assert one(load(files), "select node, cause, next_command from dag_diagnoses") == ("A", "restarts", None)
    files["x.dag.dagman.out"] += "03/01/26 20:00:00 Pending DAG nodes:\n"
    assert rows(load(files), "from dag_diagnoses") == []


def ran(cluster, proc, host, code, when=0, **more):
    start = T0 + when + 10 * proc
    times = {"JobStartDate": start, "JobCurrentStartDate": start, "CompletionDate": start + (3 if code else 600)}
    usage = {"RemoteWallClockTime": 3 if code else 600, "JobUniverse": 5, "Cmd": "/a/fit", "NumJobStarts": 1}
    return finished(cluster, proc, ExitCode=code, LastRemoteHost=f"slot1@{host}", **times | usage | more)


def test_a_host_is_blamed_only_if_the_cluster_does_well_elsewhere(load):
    history = "".join(
        ran(cluster, proc, "bad" if proc < 10 else f"n{proc % 4}", int(fails(proc)))
        for cluster, fails in enumerate([lambda n: n < 10 or n == 39, lambda n: True, lambda n: n % 5 == 0], 1)
        for proc in range(40)
    )
    db = load(history=history)
    assert rows(db, "select cluster_id, remedy, count(*) from job_diagnoses group by all order by all") == [
        (1, "fix_program", 1), (1, "retry", 10), (2, "fix_program", 40), (3, "fix_program", 8),
    ]  # fmt: skip
    assert "10 of 10 jobs failed on bad," in one(db, "select min(advice) from job_diagnoses where remedy = 'retry'")
    assert "32 other jobs of its cluster succeeded" in one(
        db, "select min(advice) from job_diagnoses where cluster_id = 3"
    )


def test_an_earlier_cluster_with_the_same_id_has_no_siblings(load):
    earlier = "".join(ran(1, proc, "n1", 0, -86400 * 90, QDate=T0 - 86400 * 90) for proc in range(40))
    db = load(history=earlier + "".join(ran(1, proc, "n2", 1) for proc in range(10)))
    assert rows(db, "select distinct remedy, advice like '%cluster%' from job_diagnoses") == [("fix_program", False)]


def test_an_incident_covers_jobs_that_have_no_siblings_and_does_so_days_later():
    """Each job is a cluster of its own. Bob's program also fails on sound hosts."""
    ann = [ran(n, 0, "bad" if n < 40 else f"n{n % 5}", int(n < 40), 20 * (n % 40)) for n in range(1, 100)]
    bob = [ran(n, 0, "bad" if n == 200 else "n1", 1, 300, Owner="bob") for n in range(200, 204)]
    cli("ingest", write(Path("spool"), {"history": "".join(ann + bob)}), "--timezone", "UTC")
    assert one("data", "select count(*) from attention where kind = 'black_hole'") == 1
    assert one("data", "select count(*) from job_diagnoses where remedy = 'retry'") == 39
    later = ran(300, 0, "bad", 1, 5 * 86400) + ran(301, 0, "bad", 0, 5 * 86400)
    cli("ingest", write(Path("spool"), {"later/history": later}), "--timezone", "UTC")
    query = "select owner, remedy, count(*), count_if(advice like '%on bad while%') from job_diagnoses group by all order by all"
    right = [("ann", "fix_program", 1, 0), ("ann", "retry", 39, 39), ("bob", "fix_program", 4, 1)]
    assert rows("data", query) == right
    cli("rebuild")
    assert rows("data", query) == right


def test_size_updates_are_one_line():
    sizes = "".join(
        event(6, 1, 100 + n, "Image size of job updated: 9", f"\t{n}  -  MemoryUsage of job (MB)")
        for n in range(1, 199)
    )
    log = write(Path("run"), {"log": submit(1, 0) + execute(1, 10) + sizes + event(9, 1, 900, *REMOVED)})
    lines = cli("job", "1.0", log, "--section", "timeline", "--format", "csv", "--timezone", "UTC").stdout.splitlines()
    assert [line.split(",")[2] for line in lines[1:]] == ["submit", "execute", "image_size", "aborted"]
    assert "198 updates" in lines[3] and "at most 198 MiB" in lines[3]
