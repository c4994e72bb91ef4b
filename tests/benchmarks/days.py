"""A pool's files, day after day: history, user logs, DAG runs, a queue snapshot, and samples of machines and shares.

One day is generated. The others are that day with later times and higher cluster numbers, so every night is the same.
"""

import re
import time
from collections import defaultdict
from datetime import datetime, timedelta

from tests.benchmarks import workload
from tests.benchmarks.workload import FIRST_SECOND
from tests.helpers import ad, write

DAY = 86400
_SCHEDDS = ("ap1.example.org", "ap2.example.org", "ap3.example.org")
_DAG_NODES, _SAMPLES = 100, 4
# A cluster number has nine digits: its schedd, three for the day, and five. So the schedds' numbers are far apart.
_SHIFTING = re.compile(r"((?<![\d.])(?:17[78]\d{7}|[123]00[01]\d{5})(?!\d)|2026-0[56]-\d\d|0[56]/\d\d/26)")


def _placed(job):
    number = job["cluster"] % len(_SCHEDDS)
    cluster = (number + 1) * 10**8 + job["cluster"]
    return job | {"schedd": _SCHEDDS[number], "cluster": cluster, "folder": f"/home/{job['owner']}/runs/r{cluster}"}


def _stamp(second):
    return time.strftime("%m/%d/%y %H:%M:%S", time.gmtime(second))


def _dag(files, name, nodes, dagman):
    """As in real pools, every DAG has the same node names."""
    lines = [(min(job["queued"] for job in nodes), f"** condor_scheduniv_exec.{dagman}.0 (CONDOR_DAGMAN) STARTING UP")]
    for job in nodes:
        what = f"Node {job['node']} ({job['cluster']}.0.0)"
        result = f"failed with status {job['exit']}" if job["exit"] else "completed successfully"
        lines += [
            (job["queued"], f"Event: ULOG_SUBMIT for HTCondor {what}"),
            (job["started"], f"Event: ULOG_EXECUTE for HTCondor {what}"),
            (job["ended"], f"Node {job['node']} job proc ({job['cluster']}.0.0) {result}."),
        ]
        files[f"{name}/run.dag"].append(f"JOB {job['node']} job.sub\n")
        files[f"{name}/run.dag.nodes.log"].append(workload.events(job))
        if job["exit"]:
            files[f"{name}/{job['node']}.err"].append(f"error: cannot open /store/part{job['seed']}.root\n")
    status = int(any(job["exit"] for job in nodes))
    ending = f"**** condor_scheduniv_exec.{dagman}.0 (condor_DAGMAN) pid 9 EXITING WITH STATUS {status}"
    lines = [*sorted(lines, key=lambda line: line[0]), (max(job["ended"] for job in nodes), ending)]
    files[f"{name}/run.dag.dagman.out"] += [f"{_stamp(second)} {text}\n" for second, text in lines]
    files[f"{name}/run.dag"].append(f"PARENT node0 CHILD {nodes[-1]['node']}\n")
    files[f"{name}/job.sub"].append("output = $(JOB).out\nerror = $(JOB).err\nqueue\n")


def _queued(job, now):
    """One of tomorrow's jobs, as the snapshot at the end of the day has it."""
    job = job | {name: job[name] + DAY for name in ("queued", "started", "ended")} | {"cluster": job["cluster"] + 10**5}
    unset = "CompletionDate ExitCode ExitBySignal ToE RemoteWallClockTime LastRemoteWallClockTime CommittedTime"
    state = dict.fromkeys(unset.split()) | {"JobStatus": 2, "EnteredCurrentStatus": job["started"]}
    if job["started"] > now:
        state |= dict.fromkeys(("JobStartDate", "JobCurrentStartDate", "NumJobStarts", "NumShadowStarts"))
        state |= {"JobStatus": 1, "EnteredCurrentStatus": job["queued"]}
    job["folder"] = f"/home/{job['owner']}/runs/r{job['cluster']}"
    return workload.ad(job, ServerTime=now, **state) + "\n"


def _samples(files, machines):
    for number in range(_SAMPLES):
        at = FIRST_SECOND + (number + 1) * DAY // _SAMPLES
        for machine in range(machines):
            host, free = f"node{machine}.site{machine % 60}.example.org", (machine + number) % 5
            files[f"machines{number}.long"].append(
                ad(
                    MyType="Machine", Name=f"slot1@{host}", Machine=host, LastHeardFrom=at, PartitionableSlot=True,
                    GLIDEIN_CMSSite=f"T2_XX_Site{machine % 60}", State="Unclaimed", Requirements=True, Arch="X86_64",
                    OpSys="LINUX", HasFileTransfer=True, Cpus=free, TotalSlotCpus=32, Memory=4096 * free,
                    TotalSlotMemory=131072, Disk=10**8, TotalSlotDisk=10**9,
                ) + "\n"
            )  # fmt: skip
        for user in range(100):
            name = f"group_{user % 10}.user{user:03d}@example.org"
            share = {"IsAccountingGroup": False, "Priority": 500 + user, "WeightedResourcesUsed": user}
            files[f"shares{number}.long"].append(ad(MyType="Accounting", Name=name, LastUpdate=at, **share) + "\n")


def _first_day(count, jobs_per_dag):
    files, now = defaultdict(list), FIRST_SECOND + DAY
    jobs = list(map(_placed, workload.jobs(count, per_second=count / DAY, first_cluster=0)))
    for number, first in enumerate(range(0, count - _DAG_NODES + 1, jobs_per_dag)):
        dagman = 10**8 + 50_000 + number * (_DAG_NODES + 1)
        own = {"schedd": _SCHEDDS[0], "owner": jobs[first]["owner"], "proc": 0, "size": 1}
        for node in range(_DAG_NODES):
            failure = 3 * (number % 4 == 0 and node == 0)
            jobs[first + node] |= own | {"cluster": dagman + node + 1, "node": f"node{node}", "exit": failure}
        _dag(files, f"dag{number}", jobs[first : first + _DAG_NODES], dagman)
    for job in jobs:
        files[f"{job['schedd']}/history"].append(workload.ad(job) + workload.banner(job))
        if job["cluster"] % 10 == 0 and "node" not in job:
            files[f"logs/{job['owner']}.log"].append(workload.events(job))
        if job["queued"] < FIRST_SECOND and job["ended"] < FIRST_SECOND + DAY // 6:
            files[f"{job['schedd']}/queue.long"].append(_queued(job, now))
    _samples(files, max(count // 100, 10))
    return files


def _shifted(word, days):
    if word.isdigit():
        return str(int(word) + days * (DAY if len(word) == 10 else 10**5))
    form = "%m/%d/%y" if "/" in word else "%Y-%m-%d"
    return (datetime.strptime(word, form) + timedelta(days)).strftime(form)


class Days:
    def __init__(self, jobs, jobs_per_dag=5000):
        self.jobs = jobs
        self._files = {name: _SHIFTING.split("".join(texts)) for name, texts in _first_day(jobs, jobs_per_dag).items()}
        self._words = {word for pieces in self._files.values() for word in pieces[1::2]}
        if jobs > 50_000:
            raise ValueError("a day has cluster numbers for 50,000 jobs at most")

    def write(self, folder, day):
        """Gives the day's own folder."""
        later = {word: _shifted(word, day) for word in self._words}
        for name, pieces in self._files.items():
            own = pieces.copy()
            own[1::2] = map(later.get, pieces[1::2])
            write(folder / f"day{day:03d}", {name: "".join(own)}, modified=FIRST_SECOND + (day + 1) * DAY)
        return folder / f"day{day:03d}"
