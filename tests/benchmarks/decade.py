"""A night after ten years, in which a million logs have come and gone, against the tenth night.

    python -m tests.benchmarks.decade FOLDER [NIGHTS]

Each night finds 274 new logs of one job, and those of the night before have been deleted. The past nights are real
harvests, made in this process with the clock set back. They are loaded in one go, since a load for each would take hours.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path
from unittest import mock

from condorlake import config, run
from condorlake.sources.harvest import Request
from tests.benchmarks.timing import at_most, report, timed
from tests.helpers import COMMAND, T0, life, one, write

LOGS_A_NIGHT = 274
_DAY = 86_400
_LATER_NIGHTS = 20  # those that are loaded and measured one by one, which must not be in the future either


class Site:
    """It is kept in `folder`, where a later benchmark goes on from the nights that it has."""

    def __init__(self, folder, nights):
        self.folder, self.data = folder, folder / "data"
        if not (folder / "nights").exists():
            first_at = int(time.time()) - (nights + _LATER_NIGHTS) * _DAY
            write(folder, {"condorlake.toml": 'timezone = "UTC"\n[[source]]\npath = "in"\n', "nights": f"{first_at} 0"})
        self.first_at, self.nights = map(int, (folder / "nights").read_text().split())
        settings = config.load(folder / "condorlake.toml")
        while self.nights < nights:
            now = self._write_logs()
            with mock.patch("time.time", return_value=now):
                run.harvest_only(self.data, settings, Request.configured("ingest", settings))
        # Not measured: the first makes the warehouse and the export, and the second copies the whole warehouse.
        while not any(self.data.glob(".spare.*")):
            self.night("nightly")

    def _write_logs(self):
        """Gives the time of the night that finds them."""
        shutil.rmtree(self.folder / "in", ignore_errors=True)
        began = self.first_at + self.nights * _DAY
        clusters = range(self.nights * LOGS_A_NIGHT + 1, (self.nights + 1) * LOGS_A_NIGHT + 1)
        logs = {
            f"user{at % 20}/run{own}.log": life(
                own, start=began - T0 + 300 * at, code=int(at % 25 == 0), host=f"n{own % 97}"
            )
            for at, own in enumerate(clusters)
        }
        write(self.folder / "in", logs, modified=began + _DAY - 60)
        self.nights += 1
        (self.folder / "nights").write_text(f"{self.first_at} {self.nights}")
        return began + _DAY

    def night(self, command):
        self._write_logs()
        return timed(*COMMAND, command, cwd=self.folder)

    def measure(self):
        steps = {"`ingest`": self.night("ingest"), "`export`": timed(*COMMAND, "export", cwd=self.folder)}
        return steps | {"`nightly`": self.night("nightly")}


def measure(work: Path, nights=3650, runs=3):
    sites = young, old = [Site(work / f"decade-{own}", own) for own in (7, nights)]
    measured = [[site.measure() for site in sites] for _ in range(runs)]
    for site in sites:
        logs = site.nights * LOGS_A_NIGHT
        assert one(site.data, "select (select count(*) from events), count(*) from source_files") == (3 * logs, logs)
    for step in measured[0][0]:
        name = f"{step} after {old.nights - 2 * runs:,} nights, against after {young.nights - 2 * runs}"
        base, ours = (statistics.median(own[at][step].seconds for own in measured) for at in (0, 1))
        at_most(name, 1.5, ours, base)
        base, ours = (statistics.median(own[at][step].peak_mb for own in measured) for at in (0, 1))
        report(
            name,
            "at most 1.5x the memory",
            ours <= 1.5 * base,
            f"{ours / base:.2f}x ({ours:.0f} against {base:.0f} MB)",
        )


if __name__ == "__main__":
    measure(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
