"""What happens to a pool from one night to the next, drawn from a seed."""

import random
import signal

import psutil

from tests.helpers import wait_until
from tests.pool import SCHEDDS
from tests.soak.jobs import Jobs, User

HOUR, DAY = 3600, 86400
NIGHT = 2.5 * HOUR  # after midnight, when `nightly` runs
_MOST_CORES = 12  # of the pool's 16, so that every job that can start does so at once

# Small logs rotate every few days. A claim is not used twice, so each slot is of its job's size. A shadow
# drops a starter whose update is overdue, which would happen whenever the clock is moved.
POOL_SETTINGS = """
MAX_HISTORY_LOG = 40000
MAX_HISTORY_ROTATIONS = 6
MAX_EPOCH_HISTORY_LOG = 60000
MAX_EPOCH_HISTORY_ROTATIONS = 8
EVENT_LOG_MAX_SIZE = 12000
EVENT_LOG_MAX_ROTATIONS = 6
CLAIM_WORKLIFE = 0
STARTER_UPDATE_INTERVAL = 10000000
STARTER_UPDATE_INTERVAL_MAX = 10000000
NEGOTIATOR_CONSIDER_PREEMPTION = False
GROUP_NAMES = physics, bio, bio.lab
GROUP_QUOTA_physics = 6
GROUP_QUOTA_bio = 6
GROUP_QUOTA_bio.lab = 4
GROUP_ACCEPT_SURPLUS = True
GROUP_AUTOREGROUP = True
MASTER_BACKOFF_CONSTANT = 1
MASTER_BACKOFF_FACTOR = 1
"""
USERS = (
    User("ann", "physics", "accounting_group = physics\naccounting_group_user = ann"),
    User("bob", "physics", "accounting_group = Physics\naccounting_group_user = bob"),
    User("cy.lee", None, "accounting_group_user = cy.lee"),
    User("dee", "bio.lab", '+AccountingGroup = "bio.lab.dee"'),
    User("pooluser", None, ""),
)


def calendar(nights, rng):
    """What is special about each day and the night after it."""
    if nights < 12:
        short = [{"dag", "deferred"}, {"restart", "killed"}, {"startd_off"}, {"unmatchable", "restart"}]
        return [short[day % 4] for day in range(nights)]
    rare = ["restart", "restart", "restart", "startd_off", "skipped", "killed", "terminated", "unmatchable", "deferred"]
    days = [{name} for name in rare] + [set() for _ in range(nights - len(rare) - 2)]
    rng.shuffle(days)
    days = [set(), *days, set()]
    calm = rng.choice([day for day in range(1, nights - 2) if "startd_off" not in days[day - 1] | days[day]])
    for day in days[calm : calm + 3]:
        day.add("quiet")
    plain = [day for day in range(nights - 2) if not days[day] | days[day + 1]]
    for first in rng.sample(plain, min(len(plain), 1)):
        days[first].add("broken")
        days[first + 1].add("broken")
    for day in days[::5]:
        day.add("dag")
    return days


class Life:
    def __init__(self, pool, seed):
        self.pool, self.jobs, self.rng = pool, Jobs(pool), random.Random(seed)
        self.has_machines = True
        self.bystanders = {}  # clusters of ap1 that never run, by why they do not
        self.failed_dags_at = []
        self.unmatchable = []  # [submitted at, removed at] of each such job
        self.switched_off_at = []
        self.broken_attempts = []
        self._skip_to(NIGHT)

    def _skip_to(self, time_of_day):
        self.pool.skip(int((time_of_day - self.jobs.now()) % DAY))

    def _free_cores(self):
        return _MOST_CORES - sum(job.cores for job in self.jobs.having("idle", "running", "held"))

    def _life(self, longest_hours=80):
        hours = self.rng.choice([hours for hours in (2, 5, 12, 20, 45, 80) if hours <= longest_hours])
        return hours * HOUR, self.rng.choice((0, 0, 0, 0, 1))

    def _submit(self):
        rng = self.rng
        for _ in range(rng.randint(1, 3)):
            if (cores := rng.choice((1, 1, 2, 4))) < self._free_cores():
                sort = rng.choice(["plain"] * 6 + ["materialized", "lacks_output"])
                lives = [self._life(12) for _ in range(3)] if sort == "materialized" else [self._life()]
                lives = [(lives[0][0], 0)] if sort == "lacks_output" else lives
                self.jobs.submit(rng.choice(SCHEDDS), rng.choice(USERS), cores, lives, sort == "lacks_output")

    def _end_what_is_due(self, everything=False):
        for job in self.jobs.having("running"):
            if everything or self.jobs.now() - job.attempts[-1].started_at >= job.seconds:
                self.jobs.finish(job)
                if job.dag and (job.exit_code or not job.then):
                    out = job.dag.with_name("chain.dag.dagman.out")
                    wait_until(lambda out=out: "EXITING WITH STATUS" in out.read_text(), "the DAG to end")
                    self.failed_dags_at += [self.jobs.now()] if job.exit_code else []

    def _meddle(self):
        jobs, rng = self.jobs, self.rng
        for job in jobs.having("held"):
            if rng.random() < 0.4:
                jobs.remove(job) if job.lacks_output else jobs.release(job)
        for job in jobs.having("running"):
            # A job that was evicted once tends to be evicted again.
            was_evicted = [attempt.outcome for attempt in job.attempts].count("evicted") in (1, 2)
            if rng.random() < (0.5 if was_evicted else 0.12):
                jobs.evict(job)
            elif not job.dag and rng.random() < 0.15:
                rng.choice((jobs.hold, jobs.hold, jobs.remove))(job)

    def _restart_schedd(self):
        """It dies with its shadows. The jobs go on running, and the next schedd reconnects to them."""
        running = self.jobs.having("running")
        name = max(SCHEDDS, key=lambda name: sum(job.schedd == name for job in running))
        logs = [job.pipe.with_name("job.log") for job in running if job.schedd == name]
        before = {log: log.read_text().count("Job reconnected") for log in logs}
        schedd = self.pool.schedd_process(name)
        doomed = [schedd, *schedd.children()]
        for process in doomed:
            process.send_signal(signal.SIGSTOP)
        for process in doomed:
            process.kill()
        psutil.wait_procs([schedd], timeout=10)
        wait_until(lambda: self.pool.answers(name), f"{name} to be back")
        wait_until(lambda: all(log.read_text().count("Job reconnected") > before[log] for log in logs), "the jobs")

    def _switch_machines(self, is_on):
        self.pool.run("condor_on" if is_on else "condor_off", "-daemon", "startd")
        for job in self.jobs.having("running"):
            self.jobs.stopped(job, "evicted", "idle")
        wait_until(lambda: bool(self.pool.run("condor_status", "-af", "Name").strip()) == is_on, "the collector")
        self.has_machines = is_on
        self.switched_off_at += [] if is_on else [self.jobs.now()]

    def _bystanders(self, special):
        lines = {
            "unmatchable": "request_memory = 999999",
            "deferred": f"deferral_time = {int(self.jobs.now()) + 60 * DAY}",
        }
        if "unmatchable" in self.bystanders and self.rng.random() < 0.4:
            self.pool.run("condor_rm", "-name", SCHEDDS[0], self.bystanders.pop("unmatchable"))
            self.unmatchable[-1][1] = self.jobs.now()
        for why in sorted(special & lines.keys() - self.bystanders.keys()):
            self.bystanders[why] = self.pool.submit("", lines[why])[0]
            self.unmatchable += [[self.jobs.now(), None]] if why == "unmatchable" else []

    def _run_broken_batch(self):
        """Each of its jobs fails at once."""
        self.jobs.submit(SCHEDDS[0], User("pooluser", None, "batch_name = broken"), 1, [(0, 1)] * 21)
        for job in self.jobs.all[-21:]:
            self.jobs.await_starts()
            self.jobs.finish(job)
            self.broken_attempts += job.attempts

    def _empty_the_pool(self):
        for job in self.jobs.having("held"):
            self.jobs.remove(job)
        while self.jobs.having("idle", "running"):
            self.jobs.await_starts()
            self._end_what_is_due(everything=True)
            for job in self.jobs.having("held"):
                self.jobs.remove(job)

    def day(self, special):
        """From one night to the next, in three steps of eight hours."""
        for step, hour in enumerate((10.5, 18.5, NIGHT / HOUR)):
            self._skip_to(hour * HOUR)
            if step == 0:
                if not self.has_machines:
                    self._switch_machines(True)
                    self.jobs.await_starts()
                self._bystanders(special)
            if not self.has_machines:
                continue
            if step == 1 and "restart" in special:
                self._restart_schedd()
            if step == 1 and "broken" in special:
                self._run_broken_batch()
            if "quiet" in special:
                self._empty_the_pool()
            else:
                self._end_what_is_due()
                self._meddle()
                self._submit()
            if step == 0 and "dag" in special and "quiet" not in special and self._free_cores() > 0:
                self.jobs.submit_dag(SCHEDDS[0], self.rng.choice(USERS[:3]), [self._life(20) for _ in range(3)])
            self.jobs.await_starts()
            if step == 1 and "startd_off" in special:
                self._switch_machines(False)
