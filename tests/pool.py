"""A real HTCondor pool, through .ci/condor-pool."""

import os
import re
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.helpers import ROOT, cli, wait_until, write

TOOL = ROOT / ".ci" / "condor-pool"
SCHEDDS = ("ap1@localhost", "ap2@localhost")
UID = 4242


@dataclass(frozen=True)
class Pool:
    folder: Path

    @classmethod
    def start(cls, local_settings="", days_ago=None):
        """With `days_ago` the pool lives in the past, and `skip` moves its clock."""
        pool = cls(Path(tempfile.mkdtemp(prefix="condorlake-pool-")))
        pool.folder.chmod(0o755)
        (pool.folder / "local.conf").write_text(local_settings)
        pool.resume({"CONDOR_POOL_DAYS_AGO": str(days_ago)} if days_ago else {})
        return pool

    def resume(self, env=None):
        subprocess.run(
            [TOOL, "start", self.folder], check=True, stdout=subprocess.DEVNULL, env=os.environ | (env or {})
        )

    def skip(self, seconds):
        subprocess.run([TOOL, "skip", self.folder, str(seconds)], check=True)

    def stop(self):
        subprocess.run([TOOL, "stop", self.folder], check=True)

    @property
    def env(self):
        """For a program that is to reach the pool, and to share its clock."""
        clock = self.folder / "clock" / "clock.so"
        moved = {"LD_PRELOAD": str(clock)} if clock.exists() else {}
        return {"CONDOR_CONFIG": str(self.folder / "client.conf"), "TZ": "UTC"} | moved

    def cli(self, *arguments, env=None, **more):
        if "LD_PRELOAD" in self.env:
            self.skip(0)  # gives the pool's time to the files that it has written
        return cli(*arguments, env=self.env | (env or {}), **more)

    def run(self, *command, cwd=None):
        done = subprocess.run(
            [TOOL, "run", self.folder, *map(str, command)],
            cwd=cwd,
            capture_output=True,
            text=True,
            env=os.environ | {"TZ": "UTC"},
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def answers(self, schedd):
        command = [TOOL, "run", self.folder, "condor_q", "-name", schedd, "-totals"]
        return subprocess.run(command, capture_output=True).returncode == 0

    def workdir(self, files):
        """A folder of the pool's user, with these files. Scripts are made executable."""
        folder = write(Path(tempfile.mkdtemp(dir=self.folder / "work")), files)
        for path in (folder, *folder.rglob("*")):
            os.chown(path, UID, UID)
            path.chmod(0o755 if path.is_dir() or path.suffix == ".sh" else 0o644)
        return folder

    def submit(self, script="exit 0", *commands, count=1, schedd=SCHEDDS[0]):
        """Gives the cluster and its folder."""
        lines = [
            "executable = job.sh",
            "log = job.log",
            "output = out",
            "error = err",
            "request_memory = 32",
            "request_disk = 1024",
            *commands,
        ]
        folder = self.workdir({"job.sh": f"#!/bin/sh\n{script}\n", "job.sub": "\n".join([*lines, f"queue {count}\n"])})
        said = self.run("condor_submit", "-name", schedd, "job.sub", cwd=folder)
        return int(re.search(r"cluster (\d+)", said)[1]), folder

    def ids(self, tool, *options):
        """GlobalJobIds by condor_q or condor_history, on both schedds."""
        return {
            line for name in SCHEDDS for line in self.run(tool, "-name", name, *options, "-af", "GlobalJobId").split()
        }

    def statuses(self, cluster, schedd=SCHEDDS[0]):
        return self.run("condor_q", "-name", schedd, cluster, "-af", "JobStatus").split()

    def finish(self, *arguments, schedd=SCHEDDS[0], **more):
        cluster, folder = self.submit(*arguments, schedd=schedd, **more)
        wait_until(lambda: not self.statuses(cluster, schedd), f"cluster {cluster} to finish")
        return cluster, folder

    def schedd_process(self, name):
        master = psutil.Process(int((self.folder / "run" / "master.pid").read_text()))
        schedds = [child for child in master.children(recursive=True) if child.name() == "condor_schedd"]
        return next(child for child in schedds if ("ap2" in child.cmdline()) == name.startswith("ap2"))


def is_asked_for_its_queue(processes):
    """Whether one of these processes of condorlake is connected to a schedd, to ask that."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if '"question": "queue"' in " ".join(process.cmdline()) and process.net_connections():
                return True
    return False
