"""Hours are the same however they are split, whichever records tell of them and in whatever order those arrive."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from pytest import approx

from tests.helpers import T0, epoch, event, execute, finished, ingest, one, queued, rows, submit, terminate, write

NIGHTS = 3
PARTS = " + ".join(f"{part}_core_hours" for part in ("useful", "idle", "evicted", "failed", "unmeasured"))


@dataclass
class Attempt:
    start: int
    seconds: int
    cores: int
    site: str
    outcome: str

    @property
    def end(self):
        return self.start + self.seconds

    @property
    def hours(self):
        return self.cores * self.seconds / 3600


def attempts_of_a_job(chance):
    outcomes = [chance.choice(["evicted", "held"]) for _ in range(chance.choice([0, 0, 1, 2, 4]))]
    attempts, at = [], 0
    for outcome in [*outcomes, chance.choice(["succeeded", "succeeded", "failed", "removed", "running"])]:
        at += chance.randint(100, 40_000)
        seconds = chance.choice([chance.randint(1, 600), chance.randint(600, 200_000)])
        attempts.append(Attempt(at, seconds, chance.choice([1, 2, 8]), chance.choice("XYZ"), outcome))
        at += seconds
    return attempts


def as_log(job, attempts):
    text = submit(job, 0)
    for one_ in attempts:
        table = ("\tPartitionable Resources :    Usage  Request Allocated", f"\t   Cpus                 : {'':8} {1:8} {one_.cores:9}")  # fmt: skip
        evicted = event(4, job, one_.end, "Job was evicted.", "\t(0) CPU times", *table)
        text += execute(job, one_.start) + {
            "evicted": evicted,
            "held": evicted + event(12, job, one_.end, "Job was held.", "\tby hand", "\tCode 1 Subcode 0"),
            "removed": evicted + event(9, job, one_.end, "Job was aborted.", "\tby hand"),
            "succeeded": terminate(job, one_.end, 0, *table),
            "failed": terminate(job, one_.end, 3, *table),
            "running": "",
        }[one_.outcome]  # fmt: skip
    return text


def state(attempts, counted, group):
    """What a job's ad says while its last attempt is the last of these, and `counted` have been added up."""
    last = attempts[-1]
    return {
        "AcctGroup": group,
        "JobUniverse": 5,
        "RequestCpus": 1,
        "CpusProvisioned": last.cores,
        "MachineAttrSlotWeight0": last.cores,
        "MachineAttrGLIDEIN_Site0": last.site,
        "JobStartDate": T0 + attempts[0].start,
        "JobCurrentStartDate": T0 + last.start,
        "NumShadowStarts": len(attempts),
        "NumJobStarts": len(attempts),
        "RemoteUserCpu": float(last.seconds // 2),
        "RemoteWallClockTime": float(sum(one_.seconds for one_ in counted)),
        "CumulativeSlotTime": float(sum(one_.seconds * one_.cores for one_ in counted)),
    }


def as_epochs(job, attempts, group):
    endings = {
        "evicted": {"VacateReasonCode": 1013},
        "held": {"HoldReasonCode": 1},
        "removed": {"VacateReasonCode": 1023},
        "succeeded": {"ExitBySignal": False, "ExitCode": 0},
        "failed": {"ExitBySignal": False, "ExitCode": 3},
    }
    return "".join(
        epoch(
            job, at + 1, own.start, own.end, **state(attempts[: at + 1], attempts[:at], group), **endings[own.outcome]
        )
        for at, own in enumerate(attempts)
        if own.outcome != "running"
    )


def as_ad(job, attempts, group):
    last = attempts[-1]
    if last.outcome == "running":
        return queued(job, JobStatus=2, ServerTime=T0 + last.end, **state(attempts, attempts[:-1], group))
    ending = {"CompletionDate": T0 + last.end, "ExitCode": 3 * (last.outcome == "failed")}
    if last.outcome == "removed":
        ending = {"JobStatus": 3, "LastJobStatus": 2, "CompletionDate": 0, "ExitCode": None}
    times = {"EnteredCurrentStatus": T0 + last.end, "LastRemoteWallClockTime": float(last.seconds)}
    return finished(job, **state(attempts, attempts, group), **ending, **times)


def by_day(attempts):
    hours = Counter()
    for own in attempts:
        for day in range((T0 + own.start) // 86400, (T0 + own.end) // 86400 + 1):
            seconds = min(T0 + own.end, (day + 1) * 86400) - max(T0 + own.start, day * 86400)
            hours[datetime.fromtimestamp(day * 86400, UTC).date()] += own.cores * seconds / 3600
    return hours


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_hours_add_up(seed, tmp_path):
    chance, nights, truth, exact, ended = random.Random(seed), [{} for _ in range(NIGHTS)], {}, {}, set()
    for job in range(1, 121):
        attempts, group = attempts_of_a_job(chance), chance.choice(["g1", "g2"])
        present = chance.sample(["log", "epochs", "ad"], chance.randint(1, 3))
        texts = {"log": as_log(job, attempts), "epochs": as_epochs(job, attempts, group)}
        for kind in present:
            chance.choice(nights)[f"{kind}.{job}"] = texts.get(kind, as_ad(job, attempts, group))
        # Only a snapshot says how long a running attempt has run.
        truth[job] = [own for own in attempts if own.outcome != "running" or "ad" in present]
        if present != ["ad"]:
            exact[job] = truth[job]
        if attempts[-1].outcome != "running":
            ended.add(job)
    for number, files in enumerate(nights):
        ingest("data", write(tmp_path / f"night{number}", files))

    def hours(jobs):
        return {job: approx(total) for job, own in jobs.items() if (total := sum(one_.hours for one_ in own))}

    total = approx(sum(own.hours for attempts in truth.values() for own in attempts))
    for label in ("day", "site", "acct_group"):
        split = rows("data", f"select {label}, sum(core_hours) from usage_daily group by 1")
        assert len(split) > 1 and sum(own for _, own in split) == total
    by_job = "select cluster_id, sum({}) as hours from {} group by 1 having hours > 0"
    for column in ("allocated_core_hours", PARTS):
        assert dict(rows("data", by_job.format(column, "job_waste"))) == hours({job: truth[job] for job in ended})
    for dimension in ("pool", "site", "accounting_group", "day"):
        query = f"select sum({PARTS}) from waste where dimension = ?"
        assert one("data", query, dimension) == approx(sum(own.hours for job in ended for own in truth[job]))

    # Where each attempt left a record, nothing is estimated.
    chosen = f"(from job_attempts where cluster_id in {tuple(exact)} and core_hours is not null)"
    assert dict(rows("data", by_job.format("core_hours", chosen))) == hours(exact)
    found = rows("data", f"select cluster_id, list(outcome order by attempt) from {chosen} group by 1")
    assert dict(found) == {job: [own.outcome for own in attempts] for job, attempts in exact.items() if attempts}
    lone = [attempts for job, attempts in truth.items() if job not in exact]
    days = by_day([own for attempts in exact.values() for own in attempts] + [attempts[-1] for attempts in lone])
    query = (
        "select day, sum(core_hours - estimated_core_hours) as hours from usage_daily group by 1 having hours > 1e-9"
    )
    assert dict(rows("data", query)) == approx({day: own for day, own in days.items() if own})
