"""A night of a million jobs, on an archive of one such day and on one of ten."""

import shutil
import sqlite3
import statistics
from contextlib import closing
from datetime import datetime

from tests.benchmarks import recorded
from tests.benchmarks.days import Days
from tests.benchmarks.timing import at_most, timed, under, within_memory
from tests.helpers import COMMAND, one, write

DAYS = 10
HEADLINE_VIEWS = ("overview", "jobmanager_summary", "delay_medians", "dag_diagnoses")
# The first and the last of the flow's tasks that do the work of each.
STEPS = {"`ingest`": ("plan", "publish"), "`export`": ("export", "export"), "page": ("page", "page")}


class Archive:
    """One job in fifty is a node of a DAG of 100. One in ten of the others has a log, and a day ends with a queue snapshot."""

    def __init__(self, folder, jobs):
        self.folder, self.data, self.jobs, self.peak_mb = folder, folder / "data", jobs, 0
        self._dags = Days(max(jobs // 50, 100), jobs_per_dag=100)
        write(folder, {"condorlake.toml": '[[source]]\npath = "in"\n'})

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

    def begin_with(self, data):
        """Take a data folder that holds the history of day 0, which saves loading that day again."""
        data.rename(self.data)
        write(self.folder / "read", {"0": ""})

    def grow_to(self, days):
        if days > self.days:
            self.add_days(days - self.days, "ingest")
        self.run("export")

    def _step_seconds(self):
        """How long Prefect says that the steps of the last night took."""
        with closing(sqlite3.connect(self.data / "prefect" / "prefect.db")) as db:
            runs = db.execute("select name, start_time, end_time from task_run order by start_time").fetchall()
        starts, ends = ({run[0]: datetime.fromisoformat(run[at]) for run in runs} for at in (1, 2))
        return {name: (ends[last] - starts[first]).total_seconds() for name, (first, last) in STEPS.items()}

    def night(self):
        """One more night; and the seconds of its steps, and of two questions about one job."""
        night = self.add_days(1, "nightly")
        cluster, proc, owner = one(
            self.data, "select cluster_id, proc_id, owner from jobs order by ended_at desc limit 1"
        )
        join = f"select ad_string(ad['owner']) from jobs join job_ads using (global_job_id) where cluster_id = {cluster} and proc_id = {proc}"
        assert owner in self.run("sql", join).output
        return night, self._step_seconds() | {
            "`job`": self.median("job", f"{cluster}.{proc}"),
            "one job joined to `job_ads`": self.median("sql", join),
        }


def measure(archive):
    jobs = archive.jobs
    archive.grow_to(1)
    _, early = archive.night()
    archive.peak_mb = 0
    archive.grow_to(DAYS)
    within_memory("Memory in making the archive, eight days at once", archive.peak_mb)
    assert one(archive.data, "select count(*) from jobs") > 0.99 * DAYS * jobs

    night, late = archive.night()
    under(f"`nightly` for {jobs:,} new jobs, with export, alarms and page", 120, night.seconds)
    within_memory("Its memory, with Prefect's server", night.peak_mb)
    under("The page", 10, late.pop("page"))
    under("`attention`", 2, archive.median("attention"))
    for name, seconds in late.items():
        at_most(f"On {DAYS * jobs:,} jobs, against {jobs:,}: {name}", 1.2, seconds, early[name])
    for view in HEADLINE_VIEWS:
        under(f"`{view}`", 1, archive.median("sql", f"from {view}", "--format", "csv"))

    count = one(archive.data, "select count(*) from jobs")
    lake, export = (sum(path.stat().st_size for path in archive.data.glob(f"{own}/*/*")) for own in ("lake", "export"))
    sizes = (size / count for size in (lake, (archive.data / "warehouse.duckdb").stat().st_size, export))
    print("| Bytes a job | | {:.0f} in the lake, {:.0f} in the warehouse, {:.0f} in the export | |".format(*sizes))
