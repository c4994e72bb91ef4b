"""A made-up pool, from a seed: 48 hosts at 4 sites, 15 users, weekends, bursts and the usual failures.

    python -m tests.pool_generator FOLDER [--seed N] [--days N] [--faults black_hole failing_site ...]
    condorlake ingest FOLDER

Jobs are placed on hosts with free cores by a small fair-share scheduler. Each day gives a history file and samples of
the machines and of the negotiator's accounting; each morning, a dump of the queue. Faults go into the last day only.
"""

import argparse
import heapq
import random
import time
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.helpers import T0, Raw, ad, write

HOUR, DAY, STEP = 3600, 86400, 300
CORES, MEMORY_MB = 8, 32768
SITES = {"Campus": 18, "T2_North": 12, "T2_South": 10, "Cloud": 8}
HOSTS = {
    f"node{n:02d}.{site.lower().replace('_', '-')}.example.org": site for site in SITES for n in range(SITES[site])
}
GROUPS = {
    "physics": ("ana", "ben", "chen", "dara", "eli", "prod"),
    "biology": ("fay", "gus", "hana", "ivan"),
    "astro": ("jun", "kai", "lena"),
    "chemistry": ("mo", "nia"),
}
QUOTAS = {"physics": 150, "biology": 110, "astro": 80, "chemistry": 44}
PROGRAMS = ("simulate", "reco", "fit", "align", "train", "scan", "render", "dock")
HOLD = "Job has gone over its memory limit"
REQUIREMENTS = '(TARGET.OpSys == "LINUX") && (TARGET.Memory >= RequestMemory) && (TARGET.Cpus >= RequestCpus)'

# Each fault, and the kind of alarm that it should raise. A stall ends all other activity, so it is planted alone.
FAULTS = {
    "black_hole": "black_hole",
    "failing_site": "failure_rate",
    "failing_workflow": "failure_rate",
    "starved": "starved",
    "unmatchable": "unmatchable",
    "no_machines": "no_machines",
    "damaged_history": "harvest",
    "stalled": "stalled",
}


@dataclass(frozen=True)
class Program:
    owner: str
    group: str
    name: str
    cores: int
    memory_mb: int
    used_mb: int
    busy_cores: float
    seconds: int
    failure_rate: float
    requirements: str = REQUIREMENTS


@dataclass
class Job:
    program: Program
    cluster: int
    proc: int
    submitted: int
    host: str | None = None
    first_started: int | None = None
    started: int | None = None
    ended: int | None = None
    starts: int = 0
    lost_seconds: int = 0
    ending: int | str = 0  # an exit code, evicted or held


@dataclass
class Plan:
    """The faults of one day."""

    places: dict[str, str] = field(default_factory=dict)  # for each, a word that its alarm must have
    since: dict[str, int] = field(default_factory=dict)
    seconds_to_fail: int = 5

    def hits(self, fault, place, now):
        return self.places.get(fault) == place and now >= self.since[fault]


class Pool:
    def __init__(self, seed, start=T0):
        self.random, self.now, self.day, self.cluster = random.Random(seed), start, 0, 1000
        self.programs = [
            self._program(owner, group, name)
            for group, owners in GROUPS.items()
            for owner in owners
            for name in self.random.sample(PROGRAMS, 2)
        ]
        self.production = Program("prod", "physics", "montecarlo", 1, 2048, 1700, 0.97, 4 * HOUR, 0.02)
        self.free = dict.fromkeys(HOSTS, CORES)
        self.idle, self.running, self.held, self.in_use = {}, [], [], Counter()
        self.plan, self.history = Plan(), []

    def _program(self, owner, group, name):
        pick = self.random
        cores, memory = pick.choice([1, 1, 1, 2, 4]), pick.choice([2048, 2048, 4096])
        used, busy = int(memory * pick.uniform(0.15, 0.8)), pick.choice([0.95, 0.85 * cores, 0.7 * cores])
        seconds, rate = pick.choice([1200, 3600, 7200, 14400]), pick.choice([0.005, 0.01, 0.02, 0.04, 0.08])
        return Program(owner, group, name, cores, memory, used, busy, seconds, rate)

    def _submit(self, program, count, when):
        self.cluster += 1
        self.idle.setdefault(program.owner, deque()).extend(Job(program, self.cluster, n, when) for n in range(count))

    def _arrivals(self):
        pick, clock = self.random, time.gmtime(self.now)
        if self.now % HOUR < STEP:  # production, which takes no weekend
            self._submit(self.production, pick.randint(8, 16), self.now)
        if pick.random() < 0.14 * (0.4 if clock.tm_wday >= 5 else 1) * (1.4 if 8 <= clock.tm_hour < 20 else 0.6):
            program, luck = pick.choice(self.programs), pick.random()
            if luck < 0.03:  # a trial with a mistake in it
                self._submit(replace(program, failure_rate=1), pick.randint(1, 5), self.now)
            else:
                burst = pick.randint(200, 500) if luck > 0.985 else pick.choice([1, 5, 20, 40, 60, 100])
                self._submit(program, burst, self.now)

    def _start(self, job, host):
        pick, plan, program = self.random, self.plan, job.program
        seconds, luck = max(int(program.seconds * pick.lognormvariate(0, 0.4)), 120), pick.random()
        job.ending = 0
        if plan.hits("black_hole", host, self.now):
            job.ending, seconds = 127, plan.seconds_to_fail
        elif plan.hits("failing_site", HOSTS[host], self.now) and luck < 0.9:
            job.ending, seconds = 84, pick.randint(20, 900)
        elif luck < program.failure_rate:
            job.ending, seconds = pick.choice([1, 1, 2, 139]), pick.choice([pick.randint(2, 30), seconds // 2])
        elif luck > 0.9995:
            job.ending = "held"
        elif luck > (0.88 if HOSTS[host] == "Cloud" else 0.985):
            job.ending, seconds = "evicted", pick.randint(1, seconds)
        job.host, job.started, job.starts = host, self.now + pick.randrange(30), job.starts + 1
        job.first_started, job.ended = job.first_started or job.started, job.started + seconds
        self.free[host] -= program.cores
        self.in_use[program.owner] += program.cores
        heapq.heappush(self.running, (job.ended, job.cluster, job.proc, job))

    def _negotiate(self):
        if self.plan.hits("stalled", "", self.now):
            return
        waiting = [owner for owner, jobs in self.idle.items() if jobs and owner not in self.plan.places.values()]
        while waiting:
            owner = min(waiting, key=lambda name: self.in_use[name])
            jobs = self.idle[owner]
            hosts = [host for host, free in self.free.items() if free >= jobs[0].program.cores]
            if hosts:
                self._start(jobs.popleft(), self.random.choice(hosts))
            if not (hosts and jobs):
                waiting.remove(owner)

    def _end(self, job):
        self.free[job.host] += job.program.cores
        self.in_use[job.program.owner] -= job.program.cores
        if job.ending == "evicted":
            job.lost_seconds += job.ended - job.started
            self.idle[job.program.owner].appendleft(job)
        elif job.ending == "held":
            self.held.append(job)
        else:
            self._leave(job, 4, job.ended, CompletionDate=job.ended, ExitBySignal=False, ExitCode=job.ending)

    def _leave(self, job, status, when, **more):
        banner = f"*** ClusterId = {job.cluster} ProcId = {job.proc} CompletionDate = {when}\n"
        self.history.append(self._ad(job, status, when, **more) + banner)

    def _ad(self, job, status, changed, **more):
        program, schedd = job.program, "ap1.example.org" if job.program.group == "physics" else "ap2.example.org"
        if job.starts:
            seconds = 0 if status == 2 else job.ended - job.started
            more |= {
                "JobStartDate": job.first_started,
                "JobCurrentStartDate": job.started,
                "RemoteHost" if status == 2 else "LastRemoteHost": f"slot1@{job.host}",
                "MachineAttrGLIDEIN_Site0": HOSTS[job.host],
                "RemoteWallClockTime": job.lost_seconds + (seconds if status != 1 else 0),
                "LastRemoteWallClockTime": seconds or None,
                "RemoteUserCpu": int(seconds * program.busy_cores),
                "MemoryUsage": program.memory_mb + 90 if status == 5 else program.used_mb - job.proc % 50,
            }
        return ad(
            ClusterId=job.cluster, ProcId=job.proc, GlobalJobId=f"{schedd}#{job.cluster}.{job.proc}#{job.submitted}",
            Owner=program.owner, AcctGroup=program.group, AccountingGroup=f"{program.group}.{program.owner}",
            Cmd=f"/home/{program.owner}/{program.name}", JobBatchName=program.name, JobUniverse=5, JobStatus=status,
            QDate=job.submitted, EnteredCurrentStatus=changed, NumJobStarts=job.starts, RequestCpus=program.cores,
            RequestMemory=program.memory_mb, **more,
        )  # fmt: skip

    def _queue(self):
        seen = {"ServerTime": self.now}
        ads = [self._ad(job, 2, job.started, **seen) for *_, job in self.running]
        ads += [self._ad(job, 5, job.ended, HoldReasonCode=34, HoldReason=HOLD, **seen) for job in self.held]
        for job in (job for jobs in self.idle.values() for job in jobs):
            ads.append(self._ad(job, 1, job.ended or job.submitted, Requirements=Raw(job.program.requirements), **seen))
        # An empty file names no schedd, so each has a job that never leaves, as a monitoring job would.
        for schedd in ("ap1.example.org", "ap2.example.org"):
            ids = {"ClusterId": 1, "ProcId": 0, "GlobalJobId": f"{schedd}#1.0#1"}
            ads.append(ad(**ids, Owner="condor", Cmd="/usr/bin/monitor", JobUniverse=7, JobStatus=2, **seen))
        return "\n".join(ads) + "\n"

    def _machines(self, share):
        present = self.random.sample(list(HOSTS), int(len(HOSTS) * share))
        return "".join(
            ad(
                Name=f"slot1@{host}", MyType="Machine", Machine=host, GLIDEIN_Site=HOSTS[host], OpSys="LINUX",
                PartitionableSlot=True, State="Unclaimed", Cpus=self.free[host], TotalSlotCpus=CORES,
                Memory=MEMORY_MB * self.free[host] // CORES, TotalSlotMemory=MEMORY_MB, LastHeardFrom=self.now,
                Start=True, Requirements=Raw("START"),
            ) + "\n"
            for host in sorted(present)
        )  # fmt: skip

    def _accounting(self):
        ads, common = [], {"MyType": "Accounting", "LastUpdate": self.now}
        for group, owners in GROUPS.items():
            used = sum(self.in_use[owner] for owner in owners)
            asked = used + sum(job.program.cores for owner in owners for job in self.idle.get(owner, ()))
            shares = {"EffectiveQuota": QUOTAS[group], "Requested": asked, "WeightedResourcesUsed": used}
            ads.append(ad(Name=group, IsAccountingGroup=True, **shares, **common))
            for owner in owners:
                shares = {"Priority": 500 + 1000 * self.in_use[owner], "WeightedResourcesUsed": self.in_use[owner]}
                ads.append(ad(Name=f"{group}.{owner}@example.org", IsAccountingGroup=False, **shares, **common))
        return "\n".join(ads) + "\n"

    def plant(self, faults):
        """Choose where and when the faults of the next day strike. Gives each one's place."""
        pick, site = self.random, self.random.choice(list(SITES))
        places = {
            "black_hole": pick.choice([host for host in HOSTS if HOSTS[host] != site]),
            "failing_site": site,
            "failing_workflow": f"calibrate-v{pick.randint(2, 9)}",
            "starved": pick.choice(["olga", "pia", "quinn"]),
            "unmatchable": pick.choice(["rui", "sam", "tess"]),
            "damaged_history": f"history.{self.day:03d}",
        }
        since = {fault: self.now + pick.randint(0, 8 * HOUR) for fault in faults}
        self.plan = Plan({fault: places.get(fault, "") for fault in faults}, since, pick.choice([3, 10, 40, 400]))
        if "starved" in faults:
            self._submit(replace(self.programs[0], owner=places["starved"]), pick.randint(1, 80), self.now - 6 * HOUR)
        if "unmatchable" in faults:
            wish = f'(TARGET.OpSys == "WINDOWS") && {REQUIREMENTS.partition(" && ")[2]}'
            program = replace(self.programs[1], owner=places["unmatchable"], requirements=wish)
            self._submit(program, pick.randint(1, 30), self.now)
        return self.plan.places

    def _planted_arrivals(self):
        """A fault that no job meets cannot be seen, so each brings some work, even on a Sunday."""
        for fault, since in self.plan.since.items():
            if fault == "failing_workflow" and self.now > since and self.now % (2 * HOUR) < STEP:
                broken = replace(self.programs[since % len(self.programs)], name=self.plan.places[fault])
                self._submit(replace(broken, failure_rate=0.9, seconds=1200, cores=1), 15, self.now)
            if fault in ("black_hole", "failing_site", "stalled") and self.now - STEP <= since < self.now:
                self._submit(replace(self.random.choice(self.programs), seconds=1800, cores=1), 300, self.now)
            if fault == "stalled" and self.now >= since:
                while self.running:
                    job = heapq.heappop(self.running)[-1]
                    job.ending, job.ended = "evicted", max(self.now, job.started)
                    self._end(job)

    def next_day(self):
        """The files that the next 24 hours leave, by name."""
        self.history, samples, accounting = [], {}, ""
        for step in range(1, DAY // STEP + 1):
            self.now += STEP
            while self.running and self.running[0][0] <= self.now:
                self._end(heapq.heappop(self.running)[-1])
            self._arrivals()
            self._planted_arrivals()
            if step < DAY // STEP:
                self._negotiate()
            if step % (3 * HOUR // STEP) == 0:
                is_cut = "no_machines" in self.plan.places and step == DAY // STEP
                share = self.random.uniform(0.1, 0.4) if is_cut else self.random.uniform(0.9, 1.0)
                samples[f"machines-{step * STEP // HOUR:02d}h"] = self._machines(share)
                accounting += self._accounting()
        while self.held and self.held[0].ended <= self.now - 2 * DAY:
            self._leave(self.held.pop(0), 3, self.now, LastJobStatus=5, LastHoldReason=HOLD, LastHoldReasonCode=34)
        if "damaged_history" in self.plan.places:
            self.history.insert(self.random.randrange(1, len(self.history)), "\x7f\x03 a block of some other file\n")
        files = {"history": "".join(self.history), "queue": self._queue(), "accounting": accounting, **samples}
        self.day += 1
        return {f"{name}.{self.day - 1:03d}": text for name, text in files.items() if text}


def generate(folder, seed=1, days=30, faults=(), end=T0):
    """Write the files of so many days up to `end`. Gives the place of each fault."""
    pool, places = Pool(seed, end - days * DAY), {}
    for day in range(days):
        places = pool.plant(faults) if day == days - 1 else {}
        write(Path(folder), pool.next_day(), modified=pool.now)
    return places


def compare(places, alarms):
    """The planted faults that have no row of `attention`, and the rows of urgency 1 or 2 that have no fault."""
    missed, surplus = [], [row for row in alarms if row["urgency"] < 3]
    for fault, place in places.items():
        # The detail of a failing workflow lists sites too.
        column = "detail" if fault in ("unmatchable", "damaged_history") else "what"
        own = [row for row in surplus if row["kind"] == FAULTS[fault] and place in row[column]]
        surplus.remove(own[0]) if own else missed.append(fault)
    return missed, surplus


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--faults", nargs="*", choices=FAULTS, default=[])
    parser.add_argument("--end", type=int, default=int(time.time()) // HOUR * HOUR, help="epoch seconds; default: now")
    print(generate(**vars(parser.parse_args())))
