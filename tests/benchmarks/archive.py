"""The same night of a small pool, on an archive of 20 days and on one of 200."""

import shutil
import statistics
import sys
from pathlib import Path

from tests.benchmarks.days import Days
from tests.benchmarks.timing import at_most, timed
from tests.helpers import COMMAND, one, write

SIZES = (20, 200)
_DAYS_A_RUN = 20
WRITE_PAGE = """import sys; from pathlib import Path; from condorlake import config; from condorlake.reports import page
page.write_nightly(Path(sys.argv[1]), config.load(None))"""


class Archive:
    """It is kept in `folder`, where a later benchmark goes on from the days that it has."""

    def __init__(self, folder, days, size):
        self.folder, self.data, self.days = folder, folder / "data", days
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
        return timed(*command, cwd=self.folder)

    def run(self, *arguments):
        return self.timed(*COMMAND, *arguments)

    def add_days(self, count, command):
        shutil.rmtree(self.folder / "in", ignore_errors=True)
        numbers = range(self._next_day, self._next_day + count)
        for day in numbers:
            self.days.write(self.folder / "in", day)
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
            "the week's page": self.timed(sys.executable, "-c", WRITE_PAGE, self.data).seconds,
            "`attention`": self.run("attention").seconds,
            "`usage --month`": self.run("usage", "--month", month).seconds,
            "`job`": self.run("job", f"{cluster}.{proc}").seconds,
            "one job joined to `job_ads`": joined.seconds,
        }


def measure(work: Path, jobs_a_day, runs):
    days = Days(jobs_a_day)
    archives = [Archive(work / f"archive-{jobs_a_day}-{size}", days, size) for size in SIZES]
    nights = [[archive.night() for archive in archives] for _ in range(runs)]
    counts = [one(archive.data, "select count(*) from jobs") for archive in archives]
    assert counts[1] > jobs_a_day * SIZES[1] > 5 * counts[0]
    medians = [{name: statistics.median(own[at][name] for own in nights) for name in nights[0][0]} for at in (0, 1)]
    for name in medians[0]:
        sizes = " against ".join(f"{jobs_a_day * size:,}" for size in reversed(SIZES))
        at_most(f"{sizes} jobs: {name}", 1.5, medians[1][name], medians[0][name])
