from itertools import count

import pytest

from tests.benchmarks import advice
from tests.databases import database
from tests.helpers import FIXTURES, T0, Raw, cli, cli_json, finished, queued, rows, write

HOUR = 3600
CLUSTERS = count(1)


def ran(cluster, batch, hours=1, **more):
    times = {"RemoteWallClockTime": hours * HOUR, "JobStartDate": T0, "JobBatchName": batch}
    return finished(cluster, **times | {"RequestMemory": 4096, "MemoryUsage": 100} | more)


def batch(name, jobs, hours=1, **more):
    """Each name has an owner of its own, unless one is given."""
    return "".join(ran(next(CLUSTERS), name, hours, **{"Owner": name} | more) for _ in range(jobs))


def test_memory_advice():
    with database(FIXTURES / "faults" / "morning" / "memory-advice") as db:
        assert rows(db, "select batch, needed_memory_mb, suggested_memory_mb from memory_suggestions") == [
            ("fit", 2500, 3072)
        ]


def test_the_margin_shrinks_as_more_jobs_are_measured(load):
    history = "".join(batch(f"{jobs} jobs", jobs, RequestMemory=16384, MemoryUsage=2048) for jobs in (1, 9, 100))
    query = "select jobs, suggested_memory_mb, saved_memory_gib_hours from memory_suggestions order by jobs"
    # 2,048 MiB times 4.2, 2.2 and 1.5, rounded up to a multiple of 128.
    assert rows(load(history=history), query) == [(1, 8704, 7.5), (9, 4608, 9 * 11.5), (100, 3072, 100 * 13)]


def test_what_sets_the_least_memory(load):
    """A hundred jobs have a margin of 1.5."""
    over_memory = {"LastHoldReasonCode": 34, "LastHoldReason": "over the memory limit of 1536 megabytes"}
    history = (
        batch("killed", 100) + batch("killed", 1, 0.001, RequestMemory=1000, ExitBySignal=True, ExitSignal=9)
        + batch("released", 100, **over_memory)
        + batch("disk", 100, LastHoldReasonCode=34, LastHoldReason="over its disk of 9000 MB")
        + batch("sibling", 100) + batch("sibling", 1, RequestMemory=2000, MemoryUsage=1280)
        + batch("stranger", 100) + batch("stranger", 1, Owner="bob", RequestMemory=2000, MemoryUsage=1280)
        + batch("running", 100)
        + batch("trial", 1, MemoryUsage=3) + batch("trials", 3, MemoryUsage=3)
        + batch("unmeasured", 1) + batch("unmeasured", 99, MemoryUsage=0)
    )  # fmt: skip
    queue = queued(
        9999,
        JobStatus=2,
        JobStartDate=T0,
        JobCurrentStartDate=T0,
        Owner="running",
        JobBatchName="running",
        MemoryUsage=512,
    )
    found = rows(
        load(history=history, queue=queue),
        "select batch, suggested_mb from memory_waste where request_memory_mb = 4096",
    )
    assert dict(found) == {
        "killed": 1536, "released": 2304, "disk": 256, "sibling": 1920, "stranger": 256, "running": 768,
        "trial": 2048, "trials": 1024, "unmeasured": 2048,
    }  # fmt: skip


def test_a_small_batch_may_need_what_its_owner_needed_of_the_same_request(load):
    history = (
        batch("large", 1, Owner="ann", MemoryUsage=2000) + batch("49", 49, Owner="ann") + batch("50", 50, Owner="ann")
        + batch("other request", 49, Owner="ann", RequestMemory=4000)
        + batch("full", 1, Owner="bob", MemoryUsage=4000) + batch("9", 9, Owner="bob")
    )  # fmt: skip
    query = "select batch, suggested_mb, no_advice_reason from memory_waste where jobs > 1 order by batch"
    assert rows(load(history=history), query) == [
        ("49", 2432, None),
        ("50", 256, None),
        ("9", None, "Too few jobs were measured (9), and another batch of this owner and request used 4,000 MiB."),
        ("other request", 256, None),
    ]


def test_resources_ranks_owners_by_waste_and_says_why_a_batch_has_no_advice(tmp_path):
    history = (
        batch("spiky", 10, Owner="ann", MemoryUsage=1024) + batch("spiky", 1, Owner="ann", MemoryUsage=4096)
        + batch("steady", 4, Owner="bob", MemoryUsage=512) + batch("once", 1, Owner="bob", RequestMemory=2048, MemoryUsage=1024)
        + batch("threads", 1, Owner="cy", MemoryUsage=None, RequestCpus=1, RemoteUserCpu=4 * HOUR)
    )  # fmt: skip
    folder = write(tmp_path / "in", {"history": history})
    report = cli_json("resources", folder)
    assert [tuple(row.values()) for row in report["memory_by_owner"]] == [
        ("ann", 11, 30, 30, 0),
        ("bob", 5, 15, 1, 10.5),
    ]
    assert [row["batch"] for row in report["memory"]] == ["steady"]
    assert [row["batch"] for row in report["no_memory_advice"]] == ["spiky", "once"]
    assert [(row["batch"], row["suggested_cpus"]) for row in report["core_overuse"]] == [("threads", 4)]
    assert "One of its jobs used 4,096 MiB." in cli("resources", folder).stdout


def test_every_batch_has_its_waste_and_advice_or_a_reason(load):
    formula = Raw("ifthenelse(MemoryUsage =!= undefined,MemoryUsage * 2,4096)")
    history = (
        batch("advised", 4, MemoryUsage=512)
        + batch("outlier", 10, MemoryUsage=1024) + batch("outlier", 1, MemoryUsage=5000)
        + batch("killed", 2, MemoryUsage=1024) + batch("killed", 1, MemoryUsage=1024, ExitCode=137)
        + batch("sibling", 1, MemoryUsage=1024) + batch("sibling", 1, RequestMemory=8192, MemoryUsage=8192)
        + batch("few", 2, MemoryUsage=1024)
        + batch("crashes", 1, 0.01, MemoryUsage=1024, ExitCode=1)
        + batch("unmeasured", 1, MemoryUsage=None) + batch("unmeasured", 1, MemoryUsage=0)
        + batch("small", 1, RequestMemory=160, MemoryUsage=32)
        + batch("formula", 1, RequestMemory=formula, MemoryUsage=1024, MemoryProvisioned=4096)
        + batch("formula", 1, RequestMemory=formula, MemoryUsage=2048, MemoryProvisioned=4096)
    )  # fmt: skip
    db = load(history=history)
    assert rows(db, "select batch, jobs, round(wasted_gib_hours, 3), suggested_mb, no_advice_reason from memory_waste") == [
        ("outlier", 11, 30, None, "One of its jobs used 5,000 MiB."),
        ("advised", 4, 14, 1408, None),
        ("killed", 3, 9, None, "A job of the same name was held or killed with, or now uses, 4,096 MiB."),
        ("few", 2, 6, None, "Too few jobs were measured (2) for a safe cut, given a peak of 1,024 MiB."),
        ("formula", 2, 5, None, "The request is missing, or is a formula over the job's own use."),
        ("sibling", 1, 3, None, "A job of the same name used 8,192 MiB."),
        ("small", 1, 0.125, None, "The request is too small to cut."),
        ("crashes", 1, 0.03, None, "No job succeeded, or ran long enough to reach its real size."),
        ("sibling", 1, 0, None, "One of its jobs used 8,192 MiB."),
        ("unmeasured", 2, None, None, "No job that succeeded or ran for long has a memory reading."),
    ]  # fmt: skip
    # Only a batch's own need raises its request: neither the margin for few jobs does, nor a larger job of its name.
    assert rows(db, "select batch, suggested_memory_mb from memory_suggestions order by all") == [
        ("advised", 1408), ("few", 4096), ("killed", 4992), ("outlier", 6016), ("sibling", 4096), ("sibling", 9856),
        ("small", 160),
    ]  # fmt: skip


def test_batches_that_use_far_more_cores_than_they_ask_for(load):
    def busy(name, cores, asked=1, jobs=1, hours=1, **more):
        return batch(name, jobs, hours, RequestCpus=asked, RemoteUserCpu=cores * hours * HOUR, **more)

    history = (
        busy("threads", 7.5, jobs=2) + busy("wide", 16, asked=4, ExitCode=1) + busy("two", 2.03125)
        + busy("nearly", 1.4) + busy("fits", 7.5, asked=8)
        + busy("rare", 1, jobs=19) + busy("rare", 8)
        + busy("brief", 8, hours=0.01) + busy("parallel", 8, JobUniverse=11) + busy("whole", 8, CpusProvisioned=8)
    )  # fmt: skip
    query = "select batch, request_cpus, jobs, busy_cores, suggested_cpus, excess_core_hours from core_overuse"
    assert rows(load(history=history), query) == [
        ("threads", 1, 2, 7.5, 8, 13),
        ("wide", 4, 1, 16, 16, 12),
        ("two", 1, 1, 2.03125, 2, 1.03125),
    ]


def test_a_job_that_is_held_for_its_cores_keeps_the_request_of_its_batch(load):
    history = "".join(batch(name, 1, RequestCpus=8, RemoteUserCpu=HOUR) for name in ("held", "free"))
    queue = queued(
        9999, JobStatus=5, Owner="held", JobBatchName="held", HoldReasonCode=26, HoldReason="It used too many cores"
    )
    query = "select batch, suggested_cpus from core_suggestions"
    assert rows(load(history=history, queue=queue), query) == [("free", 1), ("held", 8)]


def test_cores_are_ranked_by_the_hours_that_they_would_free(load):
    history = (
        ran(1, "serial", RequestCpus=8, RemoteUserCpu=1.01 * HOUR)
        + ran(2, "huge", 100, RequestCpus=32, RemoteUserCpu=1950 * HOUR)
        + ran(3, "busy", RequestCpus=4, RemoteUserCpu=3.8 * HOUR) + ran(4, "busy", RequestCpus=4, RemoteUserCpu=HOUR)
        + ran(5, "crash", 0.001, RequestCpus=16, RemoteUserCpu=1, ExitCode=1)
        + ran(6, "unsampled", RequestCpus=16, RemoteUserCpu=0, MemoryUsage=0)
    )  # fmt: skip
    assert rows(load(history=history), "select batch, suggested_cpus, saved_core_hours from core_suggestions") == [
        ("huge", 20, 1200),
        ("serial", 1, 7),
        ("busy", 4, 0),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("trace", ["mason", "cm5"])
def test_following_the_memory_advice_kills_few_real_jobs(shared, trace):
    if not (shared / "traces").is_dir():
        pytest.skip("the traces in ../shared are absent")
    total = advice.measure(trace, shared)["all weeks before", "condorlake"]
    assert total["all", "jobs"] > 500 and total["all", "killed"] < 0.02 * total["all", "jobs"]
