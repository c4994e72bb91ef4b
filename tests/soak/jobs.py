"""Jobs on a real pool that end only when told to, and the record of what was done to each of their attempts.

A job's program reads its exit code from a named pipe. That the pipe has a reader proves that the job is running, so
the record owes nothing to HTCondor's logs or ads.
"""

import os
import re
import select
import struct
import time
from dataclasses import dataclass, field
from pathlib import Path

from tests.helpers import wait_until
from tests.pool import UID

PROGRAM = '#!/bin/sh\nread code < "$1"\nexit "${code:-99}"\n'


@dataclass(frozen=True)
class User:
    name: str
    group: str | None
    submit_lines: str


@dataclass
class Attempt:
    started_at: float
    ended_at: float | None = None
    outcome: str = "running"


@dataclass
class Job:
    schedd: str
    user: User
    cores: int
    seconds: int  # how long an attempt must run before it is told to exit
    exit_code: int
    pipe: Path
    cluster: int | None = None  # of a DAG's node, unknown until DAGMan has submitted it
    proc: int = 0
    state: str = "idle"  # waiting (for the job before it), idle, running, held or gone
    lacks_output: bool = False  # it is held when it exits
    then: "Job | None" = None  # the DAG's next node, or the job that is materialized next
    dag: Path | None = None
    attempts: list[Attempt] = field(default_factory=list)
    writer: int | None = None

    @property
    def id(self):
        return f"{self.cluster}.{self.proc}"


class Jobs:
    def __init__(self, pool):
        self.pool, self.all = pool, []

    def now(self):
        return time.time() + struct.unpack("q", (self.pool.folder / "clock" / "offset").read_bytes())[0]

    def having(self, *states):
        return [job for job in self.all if job.state in states]

    def _prepare(self, schedd, user, cores, lives, lines):
        """A folder with job.sub, and a job for each (seconds, exit code). Each job waits for the one before it."""
        common = "executable = job.sh\nlog = job.log\nerror = err.$(Cluster).$(Process)\nrequest_memory = 32\n"
        common += f"request_disk = 1024\nrequest_cpus = {cores}\n{user.submit_lines}\n"
        folder = self.pool.workdir({"job.sh": PROGRAM, "job.sub": common + lines})
        jobs = [Job(schedd, user, cores, *life, folder / f"pipe{at}") for at, life in enumerate(lives)]
        for job, then in zip(jobs, [*jobs[1:], None], strict=True):
            os.mkfifo(job.pipe)
            os.chown(job.pipe, UID, UID)
            job.then, job.state = then, "idle" if job is jobs[0] else "waiting"
        self.all += jobs
        return folder, jobs

    def submit(self, schedd, user, cores, lives, lacks_output=False):
        """Several lives make one cluster, whose jobs the schedd materializes one after another."""
        lines = "max_materialize = 1\n" if len(lives) > 1 else ""
        if lacks_output:
            lines += "should_transfer_files = yes\ntransfer_output_files = result\n"
        folder, jobs = self._prepare(schedd, user, cores, lives, lines)
        with (folder / "job.sub").open("a") as file:
            file.write(f"arguments = {folder}/pipe$(Process)\nqueue {len(lives)}\n")
        said = self.pool.run("condor_submit", "-name", schedd, "job.sub", cwd=folder)
        for proc, job in enumerate(jobs):
            job.cluster, job.proc, job.lacks_output = int(re.search(r"cluster (\d+)", said)[1]), proc, lacks_output

    def submit_dag(self, schedd, user, lives):
        """A chain of nodes."""
        folder, jobs = self._prepare(schedd, user, 1, lives, "arguments = $(pipe)\nqueue\n")
        nodes = [f'JOB {job.pipe.name} job.sub\nVARS {job.pipe.name} pipe="{job.pipe}"\n' for job in jobs]
        edges = [f"PARENT {job.pipe.name} CHILD {job.then.pipe.name}\n" for job in jobs if job.then]
        (folder / "chain.dag").write_text("".join(nodes + edges))
        os.chown(folder / "chain.dag", UID, UID)
        self.pool.run("condor_submit_dag", "chain.dag", cwd=folder)
        for job in jobs:
            job.dag = folder / "chain.dag"

    def _ask(self, job, *attributes):
        chosen = ["-constraint", f'Args == "{job.pipe}"'] if job.cluster is None else [job.id]
        return self.pool.run("condor_q", "-allusers", "-name", job.schedd, *chosen, "-af", *attributes).split()

    def find_cluster(self, job):
        """Waits until the job is in the queue."""
        job.cluster = int(wait_until(lambda: self._ask(job, "ClusterId"), f"{job.pipe} to be queued", pause=0.2)[0])

    def _has_started(self, job):
        try:
            job.writer = os.open(job.pipe, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            return False
        job.state = "running"
        job.attempts.append(Attempt(self.now()))
        return True

    def await_starts(self):
        starting = self.having("idle")
        wait_until(lambda: all([*map(self._has_started, self.having("idle"))]), "the idle jobs to start", pause=0.1)
        for job in starting:
            self.find_cluster(job)

    def stopped(self, job, outcome, state):
        """Something was done that ends the job's attempt in this way."""
        watch = select.poll()
        watch.register(job.writer, 0)
        wait_until(lambda: watch.poll(100), f"the program of {job.id} to end", pause=0)
        os.close(job.writer)
        job.attempts[-1].ended_at, job.attempts[-1].outcome, job.state = self.now(), outcome, state
        if state != "idle":
            wanted = {"held": ["5"], "gone": []}[state]
            wait_until(lambda: self._ask(job, "JobStatus") == wanted, f"{job.id} to be {state}", pause=0.2)
        if state == "gone" and job.then and (outcome == "succeeded" or not job.dag):
            job.then.state = "idle"

    def finish(self, job):
        os.write(job.writer, f"{job.exit_code}\n".encode())
        if job.lacks_output:
            self.stopped(job, "held", "held")
        else:
            self.stopped(job, "failed" if job.exit_code else "succeeded", "gone")

    def _tool(self, tool, job):
        self.pool.run(tool, "-name", job.schedd, job.id)

    def evict(self, job):
        self._tool("condor_vacate_job", job)
        self.stopped(job, "evicted", "idle")

    def hold(self, job):
        self._tool("condor_hold", job)
        self.stopped(job, "held", "held")

    def release(self, job):
        self._tool("condor_release", job)
        job.state = "idle"

    def remove(self, job):
        self._tool("condor_rm", job)
        if job.state == "running":
            self.stopped(job, "removed", "gone")
        job.state = "gone"
        wait_until(lambda: not self._ask(job, "JobStatus"), f"{job.id} to leave", pause=0.2)
