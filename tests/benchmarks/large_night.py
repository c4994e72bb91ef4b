"""A night of a million jobs, on an archive of one such day and on one of ten."""

import shutil
import statistics
import sys

from tests.benchmarks import recorded
from tests.benchmarks.days import Days
from tests.benchmarks.timing import at_most, report, timed, under
from tests.helpers import COMMAND, one, write

DAYS = 10
HEADLINE_VIEWS = ("overview", "jobmanager_summary", "delay_medians", "dag_diagnoses")
WRITE_PAGE = """import sys; from pathlib import Path; from condorlake import config; from condorlake.reports import page
page.write_nightly(Path(sys.argv[1]), config.load(None))"""


class Archive:
    """One job in fifty is a node of a DAG of 100. One in ten of the others has a log, and a day ends with a queue snapshot."""

    def __init__(self, folder, jobs):
        self.folder, self.data, self.jobs, self.peak_mb = folder, folder / "data", jobs, 0
        self._dags = Days(max(jobs // 50, 100), jobs_per_dag=100)
        write(folder, {"condorlake.toml": 'timezone = "UTC"\n[[source]]\npath = "in"\n'})

    @property
    def days(self):
        return len(list(self.folder.glob("read/*")))

    def run(self, *arguments):
        measured = timed(*COMMAND, *arguments, cwd=self.folder)
        self.peak_mb = max(self.peak_mb, measured.peak_mb)
        return measured

    def median(self, *arguments):
        return statistics.median(self.run(*arguments).seconds for _ in range(3))

    def add_days(self, count, command):
        numbers = range(self.days, self.days + count)
        for number in numbers:
            folder, day = (
                self._dags.write(self.folder / "in", number),
                recorded.Day(self.jobs - self._dags.jobs, number),
            )
            day.write_history(folder / "history")
            day.write_log(folder / "jobs.log", one_in=10)
            day.write_queue(folder / "queue.long")
        measured = self.run(command)
        shutil.rmtree(self.folder / "in")
        write(self.folder / "read", {str(number): "" for number in numbers})
        return measured

    def grow_to(self, days):
        self.add_days(days - self.days, "ingest")
        self.run("export")

    def night(self):
        """The seconds of each step of one more night, and of two questions about one job."""
        seconds = {"`ingest`": self.add_days(1, "ingest").seconds, "`export`": self.run("export").seconds}
        cluster, proc, owner = one(
            self.data, "select cluster_id, proc_id, owner from jobs order by ended_at desc limit 1"
        )
        join = f"select ad_string(ad['owner']) from jobs join job_ads using (global_job_id) where cluster_id = {cluster} and proc_id = {proc}"
        assert owner in self.run("sql", join).output
        return seconds | {
            "`job`": self.median("job", f"{cluster}.{proc}"),
            "one job joined to `job_ads`": self.median("sql", join),
        }


def measure(folder, jobs):
    archive = Archive(folder, jobs)
    archive.grow_to(1)
    early = archive.night()
    archive.grow_to(DAYS)
    report(
        "Memory in making the archive, eight days at once",
        "under 2,000 MB",
        archive.peak_mb < 2000,
        f"{archive.peak_mb:,.0f} MB",
    )
    assert one(archive.data, "select count(*) from jobs") > 0.99 * DAYS * jobs
    for name, seconds in archive.night().items():
        at_most(f"On {DAYS * jobs:,} jobs, against {jobs:,}: {name}", 1.2, seconds, early[name])

    night = archive.add_days(1, "nightly")
    under(f"`nightly` for {jobs:,} new jobs, with export, alarms and page", 120, night.seconds)
    report("Its memory, with Prefect's server", "under 2,000 MB", night.peak_mb < 2000, f"{night.peak_mb:,.0f} MB")
    under("The page", 10, timed(sys.executable, "-c", WRITE_PAGE, archive.data, cwd=folder).seconds)
    under("`attention`", 2, archive.median("attention"))
    for view in HEADLINE_VIEWS:
        under(f"`{view}`", 1, archive.median("sql", f"from {view}", "--format", "csv"))

    count = one(archive.data, "select count(*) from jobs")
    lake, export = (sum(path.stat().st_size for path in archive.data.glob(f"{own}/*/*")) for own in ("lake", "export"))
    sizes = (size / count for size in (lake, (archive.data / "warehouse.duckdb").stat().st_size, export))
    print("| Bytes a job | | {:.0f} in the lake, {:.0f} in the warehouse, {:.0f} in the export | |".format(*sizes))
