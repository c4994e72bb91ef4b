from tests.databases import database
from tests.helpers import FIXTURES, T0, finished, rows

HOUR = 3600


def ran(cluster, batch, hours=1, **more):
    times = {"RemoteWallClockTime": hours * HOUR, "JobStartDate": T0, "JobBatchName": batch}
    return finished(cluster, **times | {"RequestMemory": 4096, "MemoryUsage": 100} | more)


def test_memory_advice():
    with database(FIXTURES / "faults" / "morning" / "memory-advice") as db:
        assert rows(db, "select batch, needed_memory_mb, suggested_memory_mb from memory_suggestions") == [
            ("fit", 2500, 3072)
        ]


def test_a_sibling_that_was_killed_or_held_sets_the_least_memory(load):
    history = (
        ran(1, "killed") + ran(2, "killed", 0.001, RequestMemory=1000, ExitBySignal=True, ExitSignal=9)
        + ran(3, "released", LastHoldReasonCode=34, LastHoldReason="over the memory limit of 2000 megabytes")
        + ran(4, "plain") + ran(5, "plain", LastHoldReasonCode=34, LastHoldReason="over its disk of 9000 MB")
    )  # fmt: skip
    assert rows(load(history=history), "select batch, suggested_memory_mb from memory_suggestions") == [
        ("plain", 128),
        ("killed", 1280),
        ("released", 2432),
    ]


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
