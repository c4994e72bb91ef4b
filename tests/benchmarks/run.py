"""Time condorlake beside HTCondor's own tools, and print each target with what was measured: `make benchmark`.

It needs condor_history on PATH, the recording in ../shared, 50 GB and half an hour. Some parts that --only adds need
condor_userlog and condor_adstash too, and those with a live pool need root.
"""

import argparse
import json
import os
import platform
import shutil
import sys
import tempfile
import time
from collections import Counter
from functools import cached_property
from pathlib import Path

import duckdb

from tests.benchmarks import archive, decade, large_night, large_pool, recorded, stages, statement, workload
from tests.benchmarks.quick import COUNT_EVENTS
from tests.benchmarks.timing import at_most, faster, median_of, report, timed, under, within_memory
from tests.helpers import COMMAND, one, rows, wait_until, write
from tests.pool import Pool

ADSTASH_JOBS = 5000
ATTRIBUTE = "StatsLifetimeStarter"  # it has no column, differs from job to job, and comes late in an ad


class Benchmark:
    def __init__(self, work, archives, jobs, runs):
        self.work, self.archives, self.jobs, self.runs = work, archives, jobs, runs

    @cached_property
    def history(self):
        workload.write_history(file := self.work / "history", self.jobs)
        return file

    @cached_property
    def log(self):
        workload.write_log(file := self.work / "events.log", self.jobs)
        return file

    @cached_property
    def large_archive(self):
        return large_night.Archive(self.work / "pool", 10 * self.jobs)

    def ingest(self, name, *arguments, is_fresh=True, env=None):
        if is_fresh:
            shutil.rmtree(self.work / name, ignore_errors=True)
        return timed(*COMMAND, "ingest", *arguments, "--data", self.work / name, env=env)

    def fill_caches(self):
        """The first command after an installation defines the warehouse, and the first large one compiles the scanner."""
        workload.write_history(history := self.work / "first.history", 5000)
        workload.write_log(log := self.work / "first.log", 5000)
        self.ingest("first", history, log)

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
        peer, userlog = (
            self.repeated(sys.executable, "-c", COUNT_EVENTS, self.log),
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

    def small_archives(self):
        archive.measure(self.archives, self.jobs // 20, self.runs)

    def large_night(self):
        large_night.measure(self.large_archive)

    def live_backlog(self):
        small, large = (
            large_pool.backlog(self.work / f"backlog{jobs}", jobs) for jobs in (self.jobs // 5, 2 * self.jobs)
        )
        at_most(f"A live backlog of {2 * self.jobs:,} jobs, against a tenth", 15, large.seconds, small.seconds)

    def statement(self):
        statement.measure(self.archives / f"statement-{self.jobs // 2}", self.jobs // 2, self.runs)

    def any_attribute(self):
        self.ingest("m", self.history)
        scan = timed("condor_history", "-file", self.history, "-af", ATTRIBUTE)
        query = f"select value, count(*) from job_attribute('{ATTRIBUTE.lower()}') group by all"
        ours, start = (
            self.repeated(*COMMAND, "sql", own, "--format", "csv", "--data", self.work / "m")
            for own in (query, "select 1")
        )
        counts = {value: int(count) for value, count in (line.split(",") for line in ours.output.split()[1:])}
        assert counts == Counter(scan.output.split()) and sum(counts.values()) == self.jobs
        faster(
            f"`job_attribute` on {self.jobs:,} jobs, against `condor_history`",
            20,
            ours.seconds - start.seconds,
            scan.seconds,
        )

    def _against_peer(self, file, what, times, peer):
        load = self.ingest("m", file)
        faster(what, times, load.seconds, peer.seconds)
        within_memory("Its memory", load.peak_mb)
        file.unlink()

    def _stages(self, file, unit, units):
        spent = json.loads(timed(sys.executable, "-m", stages.__name__, file, self.work / "stages").output)
        for stage, budget in ((stages.READ, 2.5), (stages.TABLES, 2), (stages.SUMS, 0.5)):
            under(f"{stage}, in CPU time for {unit}", budget, spent[stage] / units)
        shutil.rmtree(self.work / "stages")
        file.unlink()

    def large_history(self):
        jobs = recorded.Day(10 * self.jobs).write_history(file := self.work / "large.history")
        peer = timed("condor_history", "-file", file, "-af", "Owner")
        self._against_peer(file, f"Loading {jobs:,} jobs, against `condor_history`", 5, peer)
        assert Counter(peer.output.split()) == dict(
            rows(self.work / "m", "select owner, count(*) from jobs group by 1")
        )
        self.large_archive.begin_with(self.work / "m")
        jobs = recorded.Day(4 * self.jobs).write_history(file)
        self._stages(file, "100,000 jobs", jobs / 100_000)

    def large_log(self):
        events = recorded.Day.with_events(40 * self.jobs).write_log(file := self.work / "large.log")
        peer = timed(sys.executable, "-c", COUNT_EVENTS, file)
        self._against_peer(file, f"Loading {events:,} events, against iterating `JobEventLog`", 3, peer)
        assert int(peer.output) == one(self.work / "m", "select count(*) from events") == events
        events = recorded.Day.with_events(16 * self.jobs).write_log(file)
        self._stages(file, "400,000 events", events / 400_000)

    def ten_years(self):
        decade.measure(self.archives, 3650 * self.jobs // 100_000, self.runs)

    def unrelated_files(self):
        count, text = self.jobs // 5, "".join(f"step {n}: loss = {1 / (n + 1)}\n" for n in range(300))
        strangers = {f"{n % 100}/train{n}.{('out', 'log', 'py', 'csv')[n % 4]}": text for n in range(count)}
        seconds = []
        for name, files in (("bare", {}), ("full", strangers)):
            folder = write(self.work / name, files)
            workload.write_history(folder / "history", 10)
            self.ingest("u", folder)
            seconds.append(min(self.ingest("u", folder, is_fresh=False).cpu_seconds for _ in range(self.runs)))
        under(f"{count:,} unrelated files on the second night, in added CPU time", 1, seconds[1] - seconds[0])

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

    def large_dag(self):
        measured = []
        for nodes in (self.jobs // 10, self.jobs):
            failures, blocked = workload.write_dag(self.work / f"dag{nodes}", nodes)
            measured.append(self.repeated(*COMMAND, "diagnose", self.work / f"dag{nodes}", "--format", "csv"))
            assert measured[-1].output.count(f",job_exit,3,,1,{blocked},") == failures
        at_most(f"`diagnose` on {self.jobs:,} nodes, against a tenth", 12, measured[1].seconds, measured[0].seconds)
        report("Its memory", "under 1,000 MB", measured[1].peak_mb < 1000, f"{measured[1].peak_mb:,.0f} MB")


PARTS = ("large_history", "large_log", "large_night")
MORE_PARTS = "live_backlog small_archives statement ten_years any_attribute unrelated_files history_files event_logs live_queue start_up large_dag"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*PARTS, *MORE_PARTS.split()], default=PARTS)
    parser.add_argument("--jobs", type=int, default=100_000, help="the usual size, by which every part is scaled")
    parser.add_argument("--runs", type=int, default=3, help="of which the median is taken")
    parser.add_argument("--keep", type=Path, help="a folder in which the archives are kept for the next benchmark")
    given = parser.parse_args()
    if not shutil.which("condor_history"):
        sys.exit("condor_history is not on PATH; conda-forge's htcondor-utils has it")
    if not recorded.RECORDING.exists() and set(given.only) & set(PARTS):
        sys.exit(f"{recorded.RECORDING} is missing; the large inputs are made of that recording")
    began = time.monotonic()
    print(
        f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}, DuckDB {duckdb.__version__}\n"
    )
    print("| Measure | Target | Measured | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="condorlake-benchmark-") as folder:
        benchmark = Benchmark(Path(folder), (given.keep or Path(folder)).resolve(), given.jobs, given.runs)
        benchmark.fill_caches()
        for part in given.only:
            getattr(benchmark, part)()
    print(f"\nThis took {(time.monotonic() - began) / 60:.1f} minutes.")
