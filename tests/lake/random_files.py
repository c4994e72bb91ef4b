"""What happens to the files of an access point, one random step at a time."""

import gzip
import lzma

from tests.helpers import T0, dagman_out, execute, finished, node_job, submit, terminate, write

LEAVER = "zelda"


class Files:
    """Job N is in the history and in a log, and runs for 100 s. Every third is LEAVER's."""

    def __init__(self, folder, rng, schedd="ap1", attic=None):
        self.folder, self.rng, self.schedd, self.attic = folder, rng, schedd, attic
        self.counter = 0
        self.files = {}  # the jobs in each history file and its log, by the suffix of their names
        self.dags = {}  # by DAGMan's cluster: its folder, and whether it has failed yet

    @property
    def jobs(self):
        return set().union(*self.files.values())

    def number(self):
        self.counter += 1
        return self.counter

    def append(self, path, text):
        with (self.folder / path).open("a") as file:
            file.write(text)

    def jobs_end(self):
        for job in (self.number() for _ in range(self.rng.randint(1, 3))):
            times = {"QDate": T0 + job, "JobStartDate": T0 + job + 10, "CompletionDate": T0 + job + 110}
            owner, group = "ann" if job % 3 else LEAVER, "bio" if job % 2 else "chem"
            usage = {"RemoteWallClockTime": 100.0, "NumJobStarts": 1, "RequestCpus": 36}
            whose = {"Owner": owner, "AccountingGroup": f"{group}.{owner}", "Cmd": f"/home/{owner}/run"}
            self.append("history", finished(job, schedd=self.schedd, **times, **usage, **whose))
            self.append(
                "jobs.log", submit(job, job, host=self.schedd) + execute(job, job + 10) + terminate(job, job + 110)
            )
            self.files.setdefault("", set()).add(job)

    def rotate(self):
        if "" in self.files:
            packed, pack = self.rng.choice([("", bytes), (".gz", gzip.compress), (".xz", lzma.compress)])
            self.files[suffix := f".{self.number()}{packed}"] = self.files.pop("")
            for name in ("history", "jobs.log"):
                rotated = (self.folder / name).rename(self.folder / f"{name}{suffix}")
                rotated.write_bytes(pack(rotated.read_bytes()))

    def delete_a_rotation(self):
        if suffixes := sorted(self.files.keys() - {""}):
            del self.files[suffix := self.rng.choice(suffixes)]
            for name in ("history", "jobs.log"):
                path = self.folder / f"{name}{suffix}"
                path.rename(self.attic / path.name) if self.attic else path.unlink()

    def dag_starts(self):
        cluster = self.number()
        out = dagman_out(*node_job("A", cluster + 1000)[:2], cluster=cluster, status=None, start=cluster)
        write(self.folder / f"run{cluster}", {"x.dag": "JOB A s\nJOB B s\nPARENT A CHILD B", "x.dag.dagman.out": out})
        self.dags[cluster] = (f"run{cluster}", False)

    def dag_fails(self):
        if running := [cluster for cluster, (_, has_failed) in self.dags.items() if not has_failed]:
            name, _ = self.dags[cluster := self.rng.choice(running)]
            out = dagman_out(*node_job("A", cluster + 1000, 1), cluster=cluster, start=cluster)
            write(self.folder / name, {"x.dag.dagman.out": out})
            self.dags[cluster] = (name, True)

    def dag_moves(self, may_return=True):
        if self.dags:
            name, has_failed = self.dags[cluster := self.rng.choice(sorted(self.dags))]
            new = self.rng.choice([f"moved{self.number()}", f"run{cluster}"][: 1 + may_return])
            (self.folder / name).rename(self.folder / new)
            self.dags[cluster] = (new, has_failed)
