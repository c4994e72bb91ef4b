from pytest import approx

from tests.helpers import T0, Raw, epoch, finished, life, one, rows, submit, terminate

HOUR = 3600
PARTS = "allocated_core_hours, useful_core_hours, idle_core_hours, evicted_core_hours, failed_core_hours, unmeasured_core_hours"


def ran(cluster, hours, **more):
    times = {"RemoteWallClockTime": hours * HOUR, "LastRemoteWallClockTime": hours * HOUR, "JobStartDate": T0}
    return finished(cluster, **times | {"RequestCpus": 1, "MemoryUsage": 100, "RemoteUserCpu": 0} | more)


def test_one_row_per_job_and_resource_from_either_source(load):
    table = "\tPartitionable Resources :    Usage  Request Allocated\n\t   Memory (MB)          :       90                128"
    history = ran(
        1,
        1,
        RequestCpus=None,
        RequestMemory=100,
        RequestFpgas=2,
        FpgasProvisioned=2,
        GPUsProvisioned=0,
        RequestedChroot="x",
    )
    db = load(log=submit(1, 0) + terminate(1, 100, 0, table), history=history)
    assert rows(db, "select resource, used, requested, allocated from resource_usage order by 1") == [
        ("fpgas", None, 2, 2),
        ("memory", 90, 100, 128),
    ]


def test_a_job_never_sampled_has_unknown_use(load):
    table = """\tPartitionable Resources :    Usage  Request Allocated
\t   Cpus                 :        0        1         1
\t   Memory (MB)          :        0       64       128"""
    history = ran(2, 1, MemoryUsage=0, CpusUsage=0.0, RequestMemory=64) + ran(
        3, 1, MemoryUsage=32, CpusUsage=0.0, RequestMemory=64
    )
    db = load(log=submit(1, 0) + terminate(1, 1, 0, table), history=history)
    assert rows(db, "select cluster_id, resource, used from resource_usage where used is not null order by all") == [
        (3, "cpus", 0),
        (3, "memory", 32),
    ]
    assert one(db, "select jobs, measured_jobs, efficiency from resource_summary where resource = 'memory'") == (
        3,
        1,
        0.5,
    )


def test_waste_adds_up_and_uses_only_the_last_attempts_cpu(load):
    site = "MachineAttrGLIDEIN_CMSSite0"
    history = (
        ran(1, 3, LastRemoteWallClockTime=HOUR, JobCurrentStartDate=T0 + 9000, CpusProvisioned=4, RemoteUserCpu=HOUR, **{site: "B"})
        + ran(2, 2, ExitCode=1, Owner="bob") + ran(3, 1, JobStatus=3, CommittedTime=0, Owner="bob")
        + ran(4, 5, RemoteUserCpu=None, MemoryUsage=None) + ran(5, 9, JobUniverse=7) + ran(6, 0)
    )  # fmt: skip
    db = load(history=history, epochs=epoch(1, 1, 0, 2 * HOUR, **{site: "A"}))
    assert one(db, f"select {PARTS}, efficiency from waste where dimension = 'pool'") == approx(
        (20, 1, 3, 8, 3, 5, 1 / 15)
    )
    assert rows(db, f"select site, {PARTS} from job_waste where site is not null order by 1") == [
        ("A", 8, 0, 0, 8, 0, 0),
        ("B", 4, 1, 3, 0, 0, 0),
    ]
    assert rows(db, "select label, allocated_core_hours from waste where dimension = 'owner' order by 1") == [
        ("ann", 17),
        ("bob", 3),
    ]
    assert rows(db, "select distinct sum(allocated_core_hours) from waste group by dimension") == [(20,)]


def test_efficiency_with_nothing_measured_is_null(load):
    db = load(history=ran(1, 1, RemoteUserCpu=None, MemoryUsage=None))
    assert one(db, "select efficiency, unused_memory_gib_hours from waste where dimension = 'pool'") == (None, None)


def test_unused_memory_and_gpus_and_the_suggested_request(load):
    sizes = {"RequestMemory": 4096, "JobBatchName": "fit", "RequestGPUs": 2, "GPUsAverageUsage": 0.5}
    derived = ran(
        3, 1, RequestMemory=Raw("ifthenelse(MemoryUsage =!= undefined,MemoryUsage,(ImageSize + 1023) / 1024)")
    )
    db = load(history=ran(1, 1, MemoryUsage=1024, **sizes) + ran(2, 3, MemoryUsage=512, **sizes) + derived)
    assert one(
        db, "select unused_memory_gib_hours, gpu_hours, unused_gpu_hours from waste where dimension = 'pool'"
    ) == (13.5, 8, 6)
    assert one(
        db, "select batch, jobs, peak_memory_mb, suggested_memory_mb, saved_memory_gib_hours from memory_suggestions"
    ) == ("fit", 2, 1024, 4096, 0)


def test_a_log_without_a_table_has_no_usage(load):
    assert one(load(log=life(1)), "select count(*) from resource_usage") == 0
