"""The figures that no change may worsen by more than a tenth, in a few minutes: `make benchmark-quick`.

Each is a ratio of two times from the same run, so that it can be compared between machines. It needs condor_history.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks import workload
from tests.benchmarks.timing import timed
from tests.helpers import COMMAND, one, rows

JOBS = 100_000  # each has one ad in the history, and four events in the log
IMPORT = (sys.executable, "-c", "import duckdb, numpy, pyarrow")
COUNT_EVENTS = "import sys, htcondor2; print(sum(1 for _ in htcondor2.JobEventLog(sys.argv[1]).events(0)))"


def in_turns(runs, *commands):
    """The median seconds of each. Taking turns spreads the machine's slow moments over all of them."""
    seconds = [[command().seconds for command in commands] for _ in range(runs)]
    return [median(own) for own in zip(*seconds, strict=True)]


def ingest(work, *paths, **more):
    """Into a new data folder, work/data."""
    shutil.rmtree(work / "data", ignore_errors=True)
    return timed(*COMMAND, "ingest", *paths, "--data", work / "data", **more)


def small_commands(work):
    workload.write_history(job := work / "one job", 1)
    timed(*COMMAND, "ingest", workload.SAMPLE, "--data", work / "sample")
    commands = {
        "A first `ingest` of one job": lambda: ingest(work, job),
        "`diagnose RUNDIR`": lambda: timed(*COMMAND, "diagnose", workload.SAMPLE / "dags/job_exit"),
        "`attention` on the sample": lambda: timed(*COMMAND, "attention", "--data", work / "sample"),
    }
    base, *seconds = in_turns(5, lambda: timed(*IMPORT), *commands.values())
    cold = ingest(work, job, env={"XDG_CACHE_HOME": str(work / "cache")}).seconds
    for name, own in zip([*commands, "That `ingest`, with an empty cache"], [*seconds, cold], strict=True):
        print(
            f"| {name} | {own:.2f} s | {base:.2f} s to import DuckDB, Arrow and NumPy | {own / base:.1f} times as long |"
        )


def history(work):
    workload.write_history(file := work / "history", JOBS)
    scans = []

    def scan():
        scans.append(timed("condor_history", "-file", file, "-af", "Owner"))
        return scans[-1]

    ours, theirs = in_turns(3, lambda: ingest(work, file), scan)
    assert sorted(scans[0].output.split()) == [
        owner for (owner,) in rows(work / "data", "select owner from jobs order by 1")
    ]
    print(
        f"| Loading {JOBS:,} jobs of history | {ours:.1f} s | {theirs:.1f} s for `condor_history` | {theirs / ours:.2f} times as fast |"
    )


def events(work):
    workload.write_log(file := work / "events.log", JOBS)
    ours, theirs = in_turns(3, lambda: ingest(work, file), lambda: timed(sys.executable, "-c", COUNT_EVENTS, file))
    assert one(work / "data", "select count(*) from events") == 4 * JOBS
    print(
        f"| Loading {4 * JOBS:,} events | {ours:.1f} s | {theirs:.1f} s to iterate `JobEventLog` | {theirs / ours:.2f} times as fast |"
    )


def main():
    if not shutil.which("condor_history"):
        sys.exit("condor_history is not on PATH; docs/performance.md says how to install it")
    with tempfile.TemporaryDirectory(prefix="condorlake-benchmark-") as folder:
        work = Path(folder)
        print("| Work | Time | Compared with | Ratio |\n|---|---|---|---|")
        small_commands(work)
        history(work)
        events(work)


if __name__ == "__main__":
    main()
