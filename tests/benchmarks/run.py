"""Time condorlake beside HTCondor's own tools, and print each target with what was measured: `make benchmark`.

It needs condor_history, condor_userlog and condor_adstash on PATH, and for the live queue, root.
"""

import argparse
import os
import platform
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import psutil

from tests.benchmarks import workload
from tests.helpers import COMMAND, one, rows, wait_until
from tests.pool import Pool

HEADLINE_VIEWS = ("overview", "jobmanager_summary", "delay_medians", "dag_diagnoses")
ADSTASH_JOBS = 5000
ENVIRONMENT = os.environ | {
    "CONDOR_CONFIG": "ONLY_ENV",
    "TZ": "UTC",
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
}


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    output: str


def timed(*command, env=None, cwd=None):
    """One run: its wall time, and the most memory that it and its children held."""
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, env=ENVIRONMENT | (env or {}), cwd=cwd)
        while True:
            with suppress(psutil.TimeoutExpired):
                assert process.wait(0.1) == 0, command
                break
            with suppress(psutil.NoSuchProcess):
                peak = max(
                    peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
                )
        seconds = time.perf_counter() - began
        output.seek(0)
        return Measured(seconds, peak / 1e6, output.read())


def median_of(runs, measure):
    return sorted((measure() for _ in range(runs)), key=lambda measured: measured.seconds)[runs // 2]


def report(measure, target, is_met, result):
    print(f"| {measure} | {target} | {result} | {'met' if is_met else 'missed'} |", flush=True)


def faster(measure, times, ours, theirs):
    report(
        measure,
        f"{times:g}x the rate",
        theirs / ours >= times,
        f"{theirs / ours:.1f}x ({ours:.2f} s against {theirs:.1f} s)",
    )


def at_most(measure, times, ours, base):
    report(
        measure,
        f"at most {times:g}x the time",
        ours / base <= times,
        f"{ours / base:.2f}x ({ours:.2f} s against {base:.2f} s)",
    )


class Benchmark:
    def __init__(self, work, jobs, runs):
        self.work, self.jobs, self.runs = work, jobs, runs
        self.history, self.log = work / "usual" / "history", work / "usual" / "events.log"
        self.history.parent.mkdir()
        workload.write_history(self.history, jobs)
        workload.write_log(self.log, jobs)

    def ingest(self, name, *arguments, is_fresh=True, env=None):
        if is_fresh:
            shutil.rmtree(self.work / name, ignore_errors=True)
        return timed(*COMMAND, "ingest", *arguments, "--data", self.work / name, env=env)

    def repeated(self, *command, **more):
        return median_of(self.runs, lambda: timed(*command, **more))

    def first_load(self, name, *arguments, **more):
        return median_of(self.runs, lambda: self.ingest(name, *arguments, **more))

    def history_files(self):
        ours, peer = (
            self.first_load("h", self.history),
            self.repeated("condor_history", "-file", self.history, "-af", "Owner"),
        )
        assert sorted(peer.output.split()) == [
            row[0] for row in rows(self.work / "h", "select owner from jobs order by 1")
        ]
        faster("History, against `condor_history`", 5, ours.seconds, peer.seconds)

        workload.write_history(self.work / "slice", ADSTASH_JOBS)
        (self.work / "stash").mkdir()
        options = (
            "--interface",
            "jsonfile",
            "--log_file",
            self.work / "stash.log",
            "--checkpoint_file",
            self.work / "stash.json",
        )
        libexec = Path(shutil.which("condor_adstash")).parents[1] / "libexec" / "condor"
        stash = timed(
            sys.executable,
            shutil.which("condor_adstash"),
            "--standalone",
            "--ad_file",
            self.work / "slice",
            *options,
            env={"PYTHONPATH": str(libexec)},
            cwd=self.work / "stash",
        )
        assert sum(path.read_text().count('"ProcId"') for path in self.work.glob("stash/[0-9]*.json")) == ADSTASH_JOBS
        faster(
            f"History, against `condor_adstash` (scaled from {ADSTASH_JOBS:,} jobs)",
            40,
            ours.seconds,
            stash.seconds * self.jobs / ADSTASH_JOBS,
        )

        stored = sum(path.stat().st_size for path in (self.work / "h").rglob("*") if path.is_file())
        share = stored / self.history.stat().st_size
        report(
            "Lake and warehouse, history only",
            "under 10% of the text",
            share < 0.1,
            f"{share:.1%} ({stored / self.jobs:.0f} bytes a job)",
        )

    def event_logs(self):
        ours = self.first_load("e", self.log)
        program = "import sys, htcondor2; print(sum(1 for _ in htcondor2.JobEventLog(sys.argv[1]).events(0)))"
        peer, userlog = (
            self.repeated(sys.executable, "-c", program, self.log),
            self.repeated("condor_userlog", "-total", self.log),
        )
        assert int(peer.output) == one(self.work / "e", "select count(*) from events") == 4 * self.jobs
        faster("Event log, against iterating `JobEventLog`", 3, ours.seconds, peer.seconds)
        faster("Event log, against `condor_userlog -total`", 1, ours.seconds, userlog.seconds)

        workload.write_small_logs(self.work / "small", self.jobs, self.jobs // 10)
        small = self.first_load("s", self.work / "small")
        assert rows(self.work / "s", "from delay_medians") == rows(self.work / "e", "from delay_medians")
        at_most(f"{self.jobs // 10:,} small logs, against one file", 2, small.seconds, ours.seconds)

    def live_queue(self):
        pool = Pool.start(
            "MAX_JOBS_PER_SUBMISSION = 1000000\nMAX_JOBS_PER_OWNER = 1000000\nSCHEDD_INTERVAL = 600\nNEGOTIATOR_INTERVAL = 600\n"
        )
        try:
            start_up = self.first_load("q", "--pool", env=pool.env)
            pool.submit("", "log =", "hold = true", "arguments = $(Process)", count=self.jobs // 2)
            wait_until(lambda: len(pool.ids("condor_q", "-allusers")) == self.jobs // 2, "the queue")
            program = "import time, htcondor2 as h; s = h.Schedd(); t = time.time(); n = len(s.query()); print(n, time.time() - t)"
            count, seconds = self.repeated(sys.executable, "-c", program, env=pool.env).output.split()
            ours = self.first_load("q", "--pool", env=pool.env)
            assert int(count) == one(self.work / "q", "select count(*) from queue")
            at_most(
                f"A live queue of {int(count):,}, less an empty one, against `Schedd.query()`",
                3,
                ours.seconds - start_up.seconds,
                float(seconds),
            )
        finally:
            pool.stop()
            shutil.rmtree(pool.folder)

    def large_input(self):
        folder = self.work / "large"
        folder.mkdir()
        workload.write_history(folder / "history", 10 * self.jobs)
        workload.write_log(folder / "events.log", 10 * self.jobs)
        usual, large = self.first_load("u", self.history.parent), self.ingest("l", folder)
        at_most("Ten times the history and events", 11, large.seconds, usual.seconds)
        report("Its memory", "under 2,000 MB", large.peak_mb < 2000, f"{large.peak_mb:,.0f} MB")
        sizes = [
            sum(path.stat().st_size for path in (self.work / "l").glob(pattern)) / (10 * self.jobs)
            for pattern in ("lake/*/*", "*.duckdb")
        ]

        at_most(
            "No new data, against that first load",
            0.05,
            self.ingest("l", folder, is_fresh=False).seconds,
            large.seconds,
        )
        workload.write_history(folder / "history", self.jobs // 10, 10 * self.jobs)
        workload.write_log(folder / "events.log", self.jobs // 10, 10 * self.jobs)
        at_most(
            "1% appended, against that first load", 0.1, self.ingest("l", folder, is_fresh=False).seconds, large.seconds
        )
        total = 10 * self.jobs + self.jobs // 10
        assert one(self.work / "l", "select (select count(*) from jobs), (select count(*) from events)") == (
            total,
            4 * total,
        )
        print(f"| Bytes a job with its four events | | {sizes[0]:.0f} in the lake, {sizes[1]:.0f} in the warehouse | |")
        shutil.rmtree(folder)
        shutil.rmtree(self.work / "l")

    def headline_views(self):
        """A hundred copies of the usual jobs, a few days apart, beside the sample's queue and DAGs."""
        self.ingest("v", self.history.parent, workload.SAMPLE)
        file = self.work / "v" / "warehouse.duckdb"
        file.chmod(0o600)
        with duckdb.connect(file) as db:
            for table in ("job_records", "event_copies", "timelines"):
                columns = rows(db, "select column_name, data_type from duckdb_columns() where table_name = ?", table)
                changes = [f"{name} + to_hours(72 * copy) as {name}" for name, kind in columns if kind.endswith("ZONE")]
                changes += ["cluster_id + copy * 10000000 as cluster_id"]
                changes += [f"{name} || copy as {name}" for name, _ in columns if name == "global_job_id"]
                changes += [f"hash({name}, copy) as {name}" for name, _ in columns if name == "job_key"]
                db.execute(
                    f"insert into internal.{table} select t.* replace ({', '.join(changes)}) from internal.{table} t, range(1, 100) r(copy) where cluster_id > 1000"
                )
            assert one(db, "select count(*) from job_delays where cluster_id > 1000") == 100 * self.jobs
        scan = timed("condor_history", "-file", self.history, "-af", "Owner").seconds * 100
        for view in HEADLINE_VIEWS:
            ours = self.repeated(*COMMAND, "sql", f"from {view}", "--format", "csv", "--data", self.work / "v")
            faster(f"`{view}` on {100 * self.jobs:,} jobs, against a scan (scaled)", 100, ours.seconds, scan)
        page = timed(*COMMAND, "report", "--output", self.work / "page.html", "--data", self.work / "v")
        size = (self.work / "page.html").stat().st_size / 1e6
        report("The page on those jobs", "under 5 MB", size < 5, f"{size:.2f} MB, in {page.seconds:.0f} s")
        shutil.rmtree(self.work / "v")

    def start_up(self):
        self.ingest("t", workload.SAMPLE)
        base = median_of(9, lambda: timed(sys.executable, "-c", "import duckdb")).seconds
        for name, arguments in (
            ("--help", ["--help"]),
            ('sql "select 1"', ["sql", "select 1", "--data", self.work / "t"]),
        ):
            at_most(
                f"`{name}`, against `import duckdb`",
                3,
                median_of(9, lambda a=arguments: timed(*COMMAND, *a)).seconds,
                base,
            )
        seconds = self.repeated(*COMMAND, "diagnose", workload.SAMPLE / "dags" / "job_exit").seconds
        report("`diagnose` on a small DAG", "about a second", seconds < 1.5, f"{seconds:.2f} s")

    def large_dag(self):
        measured = []
        for nodes in (self.jobs // 10, self.jobs):
            failures, blocked = workload.write_dag(self.work / f"dag{nodes}", nodes)
            measured.append(self.repeated(*COMMAND, "diagnose", self.work / f"dag{nodes}", "--format", "csv"))
            assert measured[-1].output.count(f",job_exit,3,,1,{blocked},") == failures
        at_most(f"`diagnose` on {self.jobs:,} nodes, against a tenth", 12, measured[1].seconds, measured[0].seconds)
        report("Its memory", "under 1,000 MB", measured[1].peak_mb < 1000, f"{measured[1].peak_mb:,.0f} MB")


PARTS = ("history_files", "event_logs", "live_queue", "large_input", "headline_views", "start_up", "large_dag")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--jobs", type=int, default=100_000, help="the usual size")
    parser.add_argument("--runs", type=int, default=3, help="of which the median is taken")
    given = parser.parse_args()
    if missing := [tool for tool in ("condor_history", "condor_userlog", "condor_adstash") if not shutil.which(tool)]:
        sys.exit(f"{', '.join(missing)} not on PATH; conda-forge's htcondor-utils has them")
    print(
        f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}, DuckDB {duckdb.__version__}\n"
    )
    print("| Measure | Target | Measured | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="condorlake-benchmark-") as folder:
        benchmark = Benchmark(Path(folder), given.jobs, given.runs)
        for part in given.only:
            getattr(benchmark, part)()
