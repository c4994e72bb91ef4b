"""Jobs that ran once skip the merging of attempts and the ordering of events. That must change no row."""

import random

import pytest

from condorlake.warehouse.runner import Runner
from tests.databases import database
from tests.helpers import SAMPLE, T0, contents, event, execute, finished, submit, terminate, write

pytestmark = pytest.mark.slow


def random_ad(rng, cluster):
    choices = {
        "JobStatus": (4, 4, 3), "LastJobStatus": (1, 2, 5), "JobUniverse": (5, 5, 7, 11), "MaxHosts": (1, 3),
        "JobStartDate": (T0 + 5, T0 + 10), "JobCurrentStartDate": (T0 + 10,), "NumJobStarts": (0, 1, 1, 2),
        "RemoteWallClockTime": (0, 90, 90, -5, 500), "LastRemoteWallClockTime": (90,), "CommittedTime": (0, 90),
        "NumHolds": (0, 1, 2), "LastHoldReasonCode": (16, 34), "LastHoldReason": ("memory",), "RemoveReason": ("by ann",),
        "ExitCode": (0, 1), "RequestCpus": (0, 4), "RequestGPUs": (1,), "RequestMemory": (100,), "MemoryUsage": (50,),
        "RemoteUserCpu": (0, 80, 10**6), "DeferralTime": (T0 + 7,), "VacateReasonCode": (0, 1001, 1010),
        "CompletionDate": (0, T0 + 100), "EnteredCurrentStatus": (T0 + 100,), "NumJobReconnects": (0, 0, 1),
    }  # fmt: skip
    return finished(cluster, **{name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.7})


def random_events(rng, cluster):
    """A plain run, in which events may be missing, repeated, simultaneous or out of order."""
    table = (
        "\tPartitionable Resources :    Usage  Request Allocated",
        f"\t   Cpus                 :     0.50        2         {rng.choice('04')}",
    )
    steps = [
        lambda at: submit(cluster, at),
        *(
            lambda at, own=own: event(40, cluster, at, f"{own} transferring input files")
            for own in ("Started", "Finished")
        ),
        lambda at: execute(cluster, at),
        *(
            lambda at, own=own: event(40, cluster, at, f"{own} transferring output files")
            for own in ("Started", "Finished")
        ),
        lambda at: terminate(cluster, at, rng.choice((0, 1)), *table),
    ]
    others = [
        lambda at: event(4, cluster, at, "Job was evicted."),
        lambda at: event(9, cluster, at, "Job was aborted.", "\tby ann"),
        lambda at: event(12, cluster, at, "Job was held.", "\tmemory", "\tCode 34 Subcode 0"),
        lambda at: event(27, cluster, at, "Job submitted to grid resource", "    GridResource: arc ce.example.org"),
    ]
    chosen = [step for step in steps if rng.random() < 0.85]
    for _ in range(rng.choice((0, 0, 1, 2))):
        chosen.insert(rng.randint(0, len(chosen)), rng.choice(steps + others))
    return [
        step(10 * (place // rng.choice((1, 1, 3))) + rng.choice((0, 0, 0, 0, 25))) for place, step in enumerate(chosen)
    ]


def test_the_long_way_gives_the_same_rows(tmp_path, monkeypatch):
    rng = random.Random(1)
    logs = [(rng.random() < 0.03, text) for cluster in range(2400, 4500) for text in random_events(rng, cluster)]
    files = {"history": "".join(random_ad(rng, cluster) for cluster in range(1000, 2500))}
    files |= {f"{which}.log": "".join(text for is_apart, text in logs if is_apart == which) for which in (False, True)}
    folder, counts, write_model = write(tmp_path / "in", files), {}, Runner._write

    def loaded(skipped):
        def counting(self, model):
            counts[model.name] = 0 if model.name in skipped else write_model(self, model)
            return counts[model.name]

        monkeypatch.setattr(Runner, "_write", counting)
        with database(folder, SAMPLE) as db:
            return contents(db, ["internal.attempts", "internal.logged_attempts"])

    straight = loaded(())
    assert counts["lone_jobs"] > 1500 and counts["plain_runs"] > 300 and counts["merged_attempts"] > 500
    assert straight == loaded(("lone_jobs", "plain_runs"))
