"""Made-up files about the same jobs, each with the lengths at which a night might find it."""

import re

from tests.helpers import T0, dagman_out, epoch, event, execute, finished, node_job, submit, terminate

# A zone, and when its clocks changed, in seconds after T0. They went back from 01:00, back from 24:00, and on at 24:00.
CLOCK_CHANGES = [
    ("Atlantic/Azores", 1761440400 - T0),
    ("America/Santiago", 1743908400 - T0),
    ("America/Havana", 1741496400 - T0),
]


def _job(rng, cluster, proc, queued_at, at):
    """Its events, its epoch records and its ad. Several events may share a second."""
    job, ad = (cluster, proc), {"QDate": T0 + queued_at, "JobStartDate": T0 + at + 10}
    events, records, seconds = submit(job, at), "", 0
    for attempt in range(1, (starts := rng.randint(1, 3)) + 1):
        began, at = at + 10, at + 10 + rng.choice((0, 600, 1500))
        events += execute(job, began, f"n{attempt}")
        seconds += at - began
        if attempt < starts:
            events += event(4, job, at, "Job was evicted. Code 1011 Subcode 0", "\t(0) CPU times")
        ending = {"VacateReasonCode": 1011} if attempt < starts else {"ExitCode": 0}
        records += epoch(cluster, attempt, began, at, proc, **ad, **ending)
    events += "".join(terminate(job, at, code) for code in rng.choice([[0], [1, 0], [2, 1, 0]]))
    times = {"JobCurrentStartDate": T0 + began, "CompletionDate": T0 + at, "RemoteWallClockTime": seconds}
    return events, records, finished(cluster, proc, NumJobStarts=starts, **ad, **times)


def _with_stops(rng, text, where=r"\n"):
    """A writer may be anywhere, but more often at one of these places."""
    return text, [0, *(found.end() for found in re.finditer(where, text)), *rng.choices(range(len(text)), k=3)]


def final_files(rng, changes_at):
    starts = sorted(changes_at + rng.randrange(-5000, 2000) for _ in range(12))
    jobs = [_job(rng, cluster, 0, at, at) for cluster, at in enumerate(starts[:9], 10)]
    factory = event(35, (30, -1), starts[0], "Cluster submitted from host: <192.0.2.1:9618?alias=ap1>")
    jobs += [_job(rng, 30, proc, starts[0], at) for proc, at in enumerate(starts[9:])]
    events, records, ads = zip(*jobs, strict=True)
    banner = ["** $CondorVersion: 23.9.6 $", "** PID = 4321"]
    runs = [
        dagman_out(*banner, *node_job("A", 10 + run, 1 - run), cluster=run + 1, status=1 - run, start=starts[run])
        for run in (0, 1)
    ]
    return {
        "factory.log": _with_stops(rng, factory),
        "jobs.log": _with_stops(rng, "".join(events), r"\.\.\.\n"),
        "copy.log": _with_stops(rng, "".join(events[::3]), r"\.\.\.\n"),
        "epoch_history": _with_stops(rng, "".join(records), r"\*\*\*.*\n"),
        "history": _with_stops(rng, "".join(ads), r"\*\*\*.*\n"),
        "x.dag": ("JOB A a.sub\n", [12]),
        "x.dag.dagman.out": _with_stops(rng, "".join(runs), r"STARTING UP\n|PID = 43|STATUS \d\n"),
    }
