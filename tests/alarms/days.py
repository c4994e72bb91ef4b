"""A small made-up pool whose faults have known times, read as its days pass."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from tests.databases import HOUR, at
from tests.helpers import T0, cli, finished, queued, write

OWNERS = ("ann", "bob", "cy", "dee")
HOSTS = tuple(f"n{number}" for number in range(1, 6))
RUN_SECONDS, FAIL_SECONDS = 1500, 5


@dataclass
class Job:
    cluster: int
    owner: str
    host: str
    submitted: int  # like all times here, in seconds after T0
    started: int
    fault: str | None = None
    exit_code: int = 0

    @property
    def ended(self):
        return self.started + (FAIL_SECONDS if self.fault else RUN_SECONDS)


@dataclass
class Pool:
    """A job of two cores is submitted every five minutes, and one in 30 fails for reasons of its own."""

    hours: int
    jobs: list[Job] = field(default_factory=list)

    def __post_init__(self):
        rng = random.Random(1)
        for number, submitted in enumerate(range(7, self.hours * HOUR, 300), 1):
            job = Job(number, OWNERS[number % len(OWNERS)], HOSTS[number % len(HOSTS)], submitted, submitted + 30)
            job.exit_code = int(rng.random() < 1 / 30)
            self.jobs.append(job)

    def _between(self, first_hour, last_hour):
        return [job for job in self.jobs if first_hour * HOUR <= job.started < last_hour * HOUR]

    def fail(self, fault, first_hour, last_hour, **chosen):
        """The chosen jobs that start in these hours fail at once. Those just before and after succeed."""
        for job in self._between(first_hour - 3, last_hour + 3):
            job.exit_code = int(bool(job.fault))
        for job in self._between(first_hour, last_hour):
            if all(getattr(job, name) == value for name, value in chosen.items()):
                job.fault, job.exit_code = fault, 1

    def stall(self, first_hour, last_hour):
        for job in self._between(first_hour, last_hour):
            job.started = last_hour * HOUR

    def incident(self, fault):
        """Its beginning, end, jobs, owners and lost core-hours."""
        hit = [job for job in self.jobs if job.fault == fault]
        began, ended = min(job.started for job in hit), max(job.ended for job in hit)
        return (
            at(began),
            at(ended),
            len(hit),
            len({job.owner for job in hit}),
            round(len(hit) * 2 * FAIL_SECONDS / HOUR, 6),
        )

    def write(self, folder, hour):
        """The history and the queue as they are at that hour."""
        history, queue, now = [], [], hour * HOUR
        for job in sorted((job for job in self.jobs if job.submitted <= now), key=lambda job: job.ended):
            ad = {
                "Owner": job.owner,
                "QDate": T0 + job.submitted,
                "Cmd": "/bin/work",
                "JobUniverse": 5,
                "RequestCpus": 2,
            }
            run = {"JobStartDate": T0 + job.started, "JobCurrentStartDate": T0 + job.started, "NumJobStarts": 1}
            if job.ended <= now:
                end = {"CompletionDate": T0 + job.ended, "RemoteWallClockTime": float(job.ended - job.started)}
                history.append(
                    finished(
                        job.cluster, ExitCode=job.exit_code, LastRemoteHost=f"slot1@{job.host}", **ad, **run, **end
                    )
                )
            elif job.started <= now:
                queue.append(
                    queued(job.cluster, JobStatus=2, RemoteHost=f"slot1@{job.host}", ServerTime=T0 + now, **ad, **run)
                )
            else:
                queue.append(queued(job.cluster, EnteredCurrentStatus=T0 + job.submitted, ServerTime=T0 + now, **ad))
        return write(Path(folder), {"history": "".join(history), "queue": "".join(queue)})

    def ingest(self, hour, data="data", **more):
        return cli("ingest", self.write(f"{data}-input", hour), "--timezone", "UTC", "--data", data, **more)
