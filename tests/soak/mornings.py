"""Compare a data folder with what was done to the pool. Each check gives a line for each thing that is wrong."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta

from tests.helpers import contents, rows
from tests.morning import metrics, opening
from tests.pool import SCHEDDS
from tests.soak.days import DAY

_STATUSES = {"1": "idle", "2": "running", "3": "removed", "4": "completed", "5": "held"}


def condor_q(pool):
    answers = (pool.run("condor_q", "-allusers", "-name", name, "-af", "GlobalJobId", "JobStatus") for name in SCHEDDS)
    return {job: _STATUSES[code] for answer in answers for job, code in map(str.split, answer.splitlines())}


def queue(data, wanted):
    found = dict(rows(data, "select global_job_id, status from queue"))
    return [f"queue: {job} is {found.get(job)}, and {wanted.get(job)} by condor_q" for job in found | wanted if found.get(job) != wanted.get(job)]  # fmt: skip


def outcomes(data, jobs):
    query = "select schedd, cluster_id, proc_id, list(outcome order by attempt) from job_attempts where holds_a_slot(universe) group by all"
    found = {(schedd, f"{cluster}.{proc}"): own for schedd, cluster, proc, own in rows(data, query)}
    wanted = {(job.schedd, job.id): [attempt.outcome for attempt in job.attempts] for job in jobs if job.attempts}
    return [f"attempts: {job} has {found.get(job)}, and had {wanted.get(job)}" for job in found | wanted if found.get(job) != wanted.get(job)]  # fmt: skip


def hours(data, jobs, now):
    """Within 1%. A job holds its slot for a few seconds longer than its program runs, so a minute is always allowed."""
    wanted = Counter()
    for job in jobs:
        seconds = sum((attempt.ended_at or now) - attempt.started_at for attempt in job.attempts)
        wanted[job.user.group, job.user.name] += job.cores * seconds / 3600
    query = "select acct_group, acct_user, sum(core_hours) from usage_daily group by all"
    found = Counter({(group, user): total for group, user, total in rows(data, query)})
    wrong = [user for user in {*found, *wanted} if abs(found[user] - wanted[user]) > max(wanted[user] / 100, 4 / 60)]
    return [f"hours: {user} has {found[user]:.2f} core-hours, and used {wanted[user]:.2f}" for user in wrong]


def demand(data, life):
    """Nothing happens on this pool in the hours after a night, so their means are what that night's snapshots show.

    The jobs that are deferred or can never match are not among life.jobs, and must not count.
    """
    later, wanted = "date_trunc('hour', snapshot_at) + interval 3 hour", Counter()
    counted = {(job.schedd, job.cluster) for job in life.jobs.all}
    shown = (
        f"select distinct {later}, acct_group, status, request_cpus, schedd, cluster_id, proc_id from queue_snapshots"
    )
    for hour, group, status, cores, schedd, cluster, _ in rows(data, f"{shown} where status in ('idle', 'running')"):
        wanted[hour, group, status] += cores if (schedd, cluster) in counted else 0
    query = f"""select hour, acct_group, unnest(['running', 'idle']), unnest([in_use, waiting]) from demand
        where resource = 'cpus' and hour in (select {later} from internal.snapshot_times)"""
    found = Counter({row[:3]: row[3] for row in rows(data, query)})
    past = [key for key in {*wanted, *found} if key[0].timestamp() < life.jobs.now()]
    return [f"demand: {key} has {found[key]} cores, and the queue {wanted[key]}" for key in past if found[key] != wanted[key]]  # fmt: skip


def statement(found, jobs, seen_at):
    """`found` is the JSON of a month's statement. The margins are those of `hours`."""
    first = datetime.fromisoformat(found["total"][0]["month"]).replace(tzinfo=UTC)
    begins, ends = first.timestamp(), (first + timedelta(32)).replace(day=1).timestamp()
    wanted, stated = Counter(), Counter({row["acct_group"]: row["core_hours"] for row in found["groups"]})
    for job in jobs:
        for attempt in job.attempts:
            seconds = min(attempt.ended_at or seen_at, ends) - max(attempt.started_at, begins)
            wanted[job.user.group] += job.cores * max(seconds, 0) / 3600
    wrong = [
        group for group in {*stated, *wanted} if abs(stated[group] - wanted[group]) > max(wanted[group] / 100, 4 / 60)
    ]
    return [f"statement: {group} has {stated[group]:.2f} core-hours, and used {wanted[group]:.2f}" for group in wrong]


def due_alarms(life):
    """The kinds of alarm that have urgency 1 or 2 tonight."""
    due = {}
    if not life.has_machines:
        due["no_machines"] = 1
        if life.jobs.having("idle") or "unmatchable" in life.bystanders:
            due["stalled"] = 1
    elif "unmatchable" in life.bystanders:
        due["unmatchable"] = 2
    if any(life.jobs.now() - failed_at < DAY for failed_at in life.failed_dags_at):
        due["dag"] = 2
    if any(life.jobs.now() - attempt.ended_at < DAY for attempt in life.broken_attempts):
        due["failure_rate"] = 1  # all jobs here have one owner, so that owner's failures are the pool's
    return due


def verdict(data, due):
    series = (re.fullmatch(r'alarms{kind="(\w+)",urgency="(\d)"}', name) for name, n in metrics(data).items() if n)
    raised = {found[1]: int(found[2]) for found in series if found}
    said = opening(data / "report.html")
    wrong = [f"alarms: {raised}, where {due} are due"] if {k: u for k, u in raised.items() if u < 3} != due else []
    begins = {1: "Act now", 2: "Look at", 3: "Nothing"}[min(due.values(), default=3)]
    if not said.startswith(begins) or "was whole" not in said or "disagreement" in raised:
        wrong.append(f"page: {said}")
    return wrong + [
        f"issue: {row}" for row in rows(data, "select kind, path, reason from ingest_issues where resolved_at is null")
    ]


def public_rows(data):
    names = rows(data, "select table_name from information_schema.tables where table_schema = 'main' order by 1")
    # These go by this machine's clock, and not by the pool's.
    return contents(data, [name for (name,) in names if name not in ("attention", "source_health")], rounded=True)
