"""The steps of a random series on three access points and their centre. All use the same paths and job numbers."""

import re
import shutil
from collections import Counter

from condorlake import forgetting, repair
from condorlake.parsers.forgotten.orders import PREFIX
from tests.helpers import DATA_RELATIONS, UTC, contents, ingest, rows, write
from tests.lake.access_points import AccessPoint, settings_of_centre
from tests.lake.random_files import LEAVER, Files


class Point(Files):
    def __init__(self, work, rng, name):
        self.machine, self.work = AccessPoint(work, name), work / name
        super().__init__(self.machine.folder, rng, name, attic=write(work / name / "attic", {}))
        self.harvested, self.ever_harvested, self.taken = set(), set(), set()
        self.sent = None  # the jobs in its copy, if that is whole
        self.backups, self.has_forgotten = [], False

    def night(self):
        self.machine.harvest()
        self.harvested |= self.jobs
        self.ever_harvested |= self.jobs

    def delete_a_rotation(self):
        if self.jobs <= self.taken:  # or a restore might lose them for good
            super().delete_a_rotation()

    def dag_moves(self):
        # A restored lake cannot know that a DAG which is back in its old place was ever elsewhere.
        super().dag_moves(may_return=False)

    def back_up(self):
        self.backups.append((shutil.copytree(self.machine.data, self.work / f"b{self.number()}"), set(self.harvested)))

    def restore(self):
        backup, jobs = self.rng.choice(self.backups)
        shutil.rmtree(self.machine.data)
        shutil.copytree(backup, self.machine.data)
        self.harvested = set(jobs)

    def redact(self):
        repair.redact(self.machine.data, self.machine.settings)

    def forget(self):
        if any(job % 3 == 0 for job in self.harvested):
            forgetting.forget(self.machine.data, self.machine.settings, owner=LEAVER)
            self.has_forgotten = True

    def send_all(self):
        self.machine.send(delete=self.rng.random() < 0.7)
        self.sent = set(self.harvested)

    def send_some(self):
        self.machine.send(lambda _: self.rng.random() < 0.6, delete=self.rng.random() < 0.5)
        self.sent = None


def _without_place(row, place):
    row = re.sub(r"run on (ap\d): cd ", r"run: cd \1:", row)
    return place.sub(r"\1\2", row).replace("'", "")


class Centre:
    def __init__(self, work, rng):
        self.work, self.rng, self.data = work, rng, work / "centre"
        self.points = [Point(work, rng, f"ap{number}") for number in (1, 2, 3)]
        self.settings = settings_of_centre(own.machine for own in self.points)
        self.has_forgotten = False

    def night(self):
        outcome = ingest(self.data, *(own.machine.copy for own in self.points), settings=self.settings)
        for own in self.points:
            assert own.sent is None or not any(str(own.machine.copy) in failure for failure in outcome.failures)
            jobs = [job for (job,) in self._of(own, "select cluster_id from jobs where schedd = ? order by 1")]
            assert len(jobs) == len(set(jobs)) and own.taken | (own.sent or set()) <= set(jobs) <= own.ever_harvested
            own.taken = set(jobs)
            events = self._of(own, "select cluster_id, count(*) from events where schedd = ? group by 1 order by 1")
            kept = [job for job in jobs if job % 3 or not self.has_forgotten]
            if own.has_forgotten:  # the centre keeps the events that it took before that
                kept = [job for job in kept if job % 3 or job in dict(events)]
            assert events == [(job, 3) for job in kept]
            hours = "select acct_group, round(sum(core_hours), 6) from usage_daily where schedd = ? group by 1"
            assert dict(self._of(own, hours)) == Counter("bio" if job % 2 else "chem" for job in jobs)
            dags = self._of(own, "select dagman_cluster_id from dag_runs where starts_with(dag_path, ?)")
            assert len(dags) == len(set(dags))

    def _of(self, point, query):
        return rows(self.data, query, point.schedd)

    def forget(self):
        if (self.data / "lake").exists() and rows(self.data, "from jobs where owner = ?", LEAVER):
            forgetting.forget(self.data, self.settings, owner=LEAVER)
            self.has_forgotten = True

    def rebuild(self):
        if (self.data / "lake").exists():
            before = contents(self.data)
            self.rng.choice([repair.rebuild, repair.redact])(self.data, self.settings)
            assert contents(self.data) == before

    def compare_with_one_machine(self):
        """Only the stand-ins and the paths may differ, and what tells on which machine those are."""
        ingest(self.work / "one", *(folder for own in self.points for folder in (own.folder, own.attic)))
        if any(own.has_forgotten for own in (self, *self.points)):
            self.forget()
            forgetting.forget(self.work / "one", UTC, owner=LEAVER)
        place = re.compile(rf"(ap\d):{self.work}/home|{self.work}/(ap\d)/(?:files|attic)|{PREFIX}\w+")
        relations = [
            f"(select columns(lambda c: c not in ('machine', 'next_command', 'advice', 'log_path')) from {name})"
            for name in (*DATA_RELATIONS, "usage_daily")
        ]
        ours, theirs = (
            {name: sorted(_without_place(row, place) for row in own) for name, own in found.items()}
            for found in (contents(data, relations, rounded=True) for data in (self.data, self.work / "one"))
        )
        for name in relations:
            assert ours[name] == theirs[name], (name, sorted({*ours[name]} ^ {*theirs[name]})[:2])
