"""What following the memory advice would have done to real jobs: the figures of docs/alarms.md.

    python -m tests.benchmarks.advice [--shared ../shared] [TRACE ...]

Each trace is cut into weeks by the times at which its jobs ended. The advice of `memory_waste` at the start of a week
is applied to that week's jobs of the same batch. A job counts as killed if it used more than was advised.
"""

import argparse
import gzip
import json
import math
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from condorlake.warehouse.connection import narrow, open_read_only
from tests.helpers import ROOT, dicts, ingest

SHARED = ROOT.parent / "shared"
WEEK = 7 * 86400
FEW = 20  # measured jobs


def _with_margin(margin):
    def advise(batch):
        if not batch["measured_jobs"]:
            return None
        highest = max(batch["peak_memory_mb"], batch["needed_memory_mb"] or 0)
        return math.ceil(highest * margin(batch["measured_jobs"]) / 128) * 128

    return advise


# Each gives the request for a row of memory_waste. The simpler rules are here to be compared with.
RULES = {
    "condorlake": lambda batch: batch["suggested_mb"],
    "peak * 1.2": _with_margin(lambda jobs: 1.2),
    "peak * (1.2 + 3/n)": _with_margin(lambda jobs: 1.2 + 3 / jobs),
}


def weeks_of(jobs):
    """The jobs that ran, by the start of the week in which they ended. The first week starts at midnight, UTC."""
    first, weeks = min(job["end"] for job in jobs) // 86400 * 86400, defaultdict(list)
    for job in jobs:
        if job.get("start") and job["end"] > job["start"]:
            weeks[job["end"] - (job["end"] - first) % WEEK].append(job)
    return dict(sorted(weeks.items()))


def batches_between(db, since, until):
    narrow(db, since=datetime.fromtimestamp(since, UTC), until=datetime.fromtimestamp(until, UTC))
    found = dicts(db, "select * from memory_waste where request_memory_mb is not null")
    return {(row["owner"], row["batch"], row["request_memory_mb"]): row for row in found}


def follow(rule, batches, jobs):
    """Counts only the jobs whose request the advice lowers, and whose use is known."""
    counts = Counter()
    for job in jobs:
        batch = batches.get((job["Owner"], job.get("Cmd"), job.get("RequestMemory")))
        advised = batch and rule(batch)
        if not advised or advised >= job["RequestMemory"] or not job.get("MemoryUsage"):
            continue
        # The use of a job that its own request stopped is not all that it needed.
        is_killed = job["MemoryUsage"] > advised or job.get("LastHoldReasonCode") == 34
        for size in ("all", "few" if batch["measured_jobs"] < FEW else "many"):
            counts[size, "jobs"] += 1
            counts[size, "killed"] += is_killed
        if not is_killed:
            counts["freed"] += (job["RequestMemory"] - advised) / 1024 * (job["end"] - job["start"]) / 3600
    return counts


def measure(trace, shared=SHARED):
    """For each period that is learnt from and each rule, the counts over all weeks but the first."""
    table, results = shared / "traces" / f"{trace}.jsonl.gz", defaultdict(Counter)
    with gzip.open(table) as lines:
        weeks = weeks_of([json.loads(line) for line in lines])
    first, *later = weeks
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        command = [sys.executable, shared / "tools" / "trace-to-history", table, folder / "in"]
        subprocess.run(command, check=True, capture_output=True)
        # Without the queue snapshots: the newest of them would tell earlier weeks of later jobs.
        ingest(folder / "data", folder / "in" / "history")
        with open_read_only(folder / "data") as db:
            for start in later:
                for period, since in {"the week before": start - WEEK, "all weeks before": first}.items():
                    batches = batches_between(db, since, start)
                    for rule, advise in RULES.items():
                        results[period, rule] += follow(advise, batches, weeks[start])
    return results


def _share(counts, size):
    killed, jobs = counts[size, "killed"], counts[size, "jobs"]
    return f"{killed / jobs:.1%} ({killed} of {jobs:,})" if jobs else "no jobs"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("traces", nargs="*", default=["mason", "cm5"])
    parser.add_argument("--shared", type=Path, default=SHARED, help="the folder that has traces/ and tools/")
    given = parser.parse_args()
    if not (given.shared / "traces").is_dir():
        parser.error(f"{given.shared} has no folder traces; name the right one with --shared")
    print(
        f"| Trace | Learnt from | Rule | Killed | Learnt from under {FEW} jobs | From {FEW} or more"
        " | GiB-hours freed |\n|---|---|---|---|---|---|---|"
    )
    for trace in given.traces:
        for (period, rule), total in measure(trace, given.shared).items():
            shares = [_share(total, size) for size in ("all", "few", "many")]
            print("|", " | ".join([trace, period, rule, *shares, f"{total['freed']:,.0f}"]), "|")


if __name__ == "__main__":
    main()
