"""The same night on an archive of 20 days and on one of 200, and the views and the page on the larger."""

import shutil
import statistics
import sys
from pathlib import Path

from tests.benchmarks.days import Days
from tests.benchmarks.timing import at_most, report, timed, under
from tests.helpers import COMMAND, one, write

SIZES = (20, 200)
HEADLINE_VIEWS = ("overview", "jobmanager_summary", "delay_medians", "dag_diagnoses")
_DAYS_A_RUN = 20
_WRITE_PAGE = """import sys; from pathlib import Path; from condorlake import config; from condorlake.reports import page
page.write_nightly(Path(sys.argv[1]), config.load(None))"""


class Archive:
    """It is kept in `folder`, where a later benchmark goes on from the days that it has."""

    def __init__(self, folder, days, size):
        self.folder, self.data, self.days, self.peak_mb = folder, folder / "data", days, 0
        write(folder, {"condorlake.toml": 'timezone = "UTC"\n[[source]]\npath = "in"\n'})
        while self._next_day < size:
            self.add_days(min(_DAYS_A_RUN, size - self._next_day), "ingest")
        # Not measured: the first export writes everything, and the second load copies the whole warehouse.
        self.add_days(1, "ingest")
        self.run("export")

    @property
    def _next_day(self):
        return len(list(self.folder.glob("read/*")))

    def timed(self, *command):
        measured = timed(*command, cwd=self.folder)
        self.peak_mb = max(self.peak_mb, measured.peak_mb)
        return measured

    def run(self, *arguments):
        return self.timed(*COMMAND, *arguments)

    def add_days(self, count, command, days=None):
        shutil.rmtree(self.folder / "in", ignore_errors=True)
        numbers = range(self._next_day, self._next_day + count)
        for day in numbers:
            (days or self.days).write(self.folder / "in", day)
        measured = self.run(command)
        write(self.folder / "read", {str(day): "" for day in numbers})
        return measured

    def night(self):
        """The seconds of each step of one more night, and of the morning's questions."""
        seconds = {"`ingest`": self.add_days(1, "ingest").seconds, "`export`": self.run("export").seconds}
        month, cluster, proc, owner = one(
            self.data,
            "select strftime(ended_at - interval 10 day, '%Y-%m'), cluster_id, proc_id, owner from jobs"
            " order by ended_at desc limit 1",
        )
        join = f"from jobs join job_ads using (global_job_id) where cluster_id = {cluster} and proc_id = {proc}"
        joined = self.run("sql", f"select ad_string(ad['owner']) {join}")
        assert owner in joined.output
        return seconds | {
            "the week's page": self.timed(sys.executable, "-c", _WRITE_PAGE, self.data).seconds,
            "`attention`": self.run("attention").seconds,
            "`usage --month`": self.run("usage", "--month", month).seconds,
            "`job`": self.run("job", f"{cluster}.{proc}").seconds,
            "one job joined to `job_ads`": joined.seconds,
        }


def _prefects_start(folder):
    """A night that finds nothing, on no archive."""
    write(folder, {"condorlake.toml": '[[source]]\npath = "in"\n', "in/empty.log": ""})
    timed(*COMMAND, "nightly", cwd=folder)
    return timed(*COMMAND, "nightly", cwd=folder).seconds


def measure(work: Path, jobs_a_day, runs, is_largest):
    days = Days(jobs_a_day)
    archives = small, large = [Archive(work / f"archive-{jobs_a_day}-{size}", days, size) for size in SIZES]
    nights = [[archive.night() for archive in archives] for _ in range(runs)]
    counts = [one(archive.data, "select count(*) from jobs") for archive in archives]
    assert counts[1] > jobs_a_day * SIZES[1] > 5 * counts[0]
    medians = [{name: statistics.median(own[at][name] for own in nights) for name in nights[0][0]} for at in (0, 1)]
    for name in medians[0]:
        sizes = " against ".join(f"{jobs_a_day * size:,}" for size in reversed(SIZES))
        at_most(f"{sizes} jobs: {name}", 1.5, medians[1][name], medians[0][name])
    if not is_largest:
        return

    under("The page on the larger", 5, medians[1]["the week's page"])
    month = one(large.data, "select strftime(max(day) - 40, '%Y-%m-01') from usage_daily")
    of_month = f"select owner, sum(core_hours) from usage_daily where date_trunc('month', day) = '{month}' group by all"
    for name, query in ({view: f"from {view}" for view in HEADLINE_VIEWS} | {"usage_daily": of_month}).items():
        seconds = statistics.median(large.run("sql", query, "--format", "csv").seconds for _ in range(runs))
        under(f"`{name}`{' for a month' * (query == of_month)} on the larger", 1, seconds)
    fewer, start = Days(jobs_a_day // 5), _prefects_start(work / "no-archive")
    large.add_days(1, "nightly", fewer)  # Prefect makes its database
    night = large.add_days(1, "nightly", fewer).seconds
    under(f"`nightly` with {fewer.jobs:,} new jobs on the larger, less {start:.0f} s of start-up", 30, night - start)
    peak = max(small.peak_mb, large.peak_mb)
    report("Memory, in these and in making the archives", "under 2,000 MB", peak < 2000, f"{peak:,.0f} MB")
    lake, export = (sum(path.stat().st_size for path in large.data.glob(f"{own}/*/*")) for own in ("lake", "export"))
    sizes = (size / counts[1] for size in (lake, (large.data / "warehouse.duckdb").stat().st_size, export))
    print("| Bytes a job | | {:.0f} in the lake, {:.0f} in the warehouse, {:.0f} in the export | |".format(*sizes))
