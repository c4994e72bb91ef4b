"""Time a month's statement on a large archive: `python -m tests.benchmarks.statement FOLDER`.

The ads have only the attributes that accounting reads, so the archive is made in minutes. It is kept in FOLDER.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import median_of, timed, under
from tests.helpers import COMMAND, T0, ad, slot, write

DAY, DAYS, _DAYS_A_RUN = 86400, 200, 20
FIRST_SECOND, MONTH = 1_767_225_600, "2026-06"  # the archive begins with 2026
_SETTINGS = """timezone = "America/Chicago"
[[source]]
path = "in"
[[rate]]
from = 2026-01-01
core_hour = 0.02
gpu_hour = 0.5
[[rate]]
from = 2026-06-16
core_hour = 0.025
gpu_hour = 0.6
memory_gib_hour = 0.001
"""
_AD = """ClusterId = {0}
ProcId = {1}
GlobalJobId = "ap{2}#{0}.{1}#{3}"
QDate = {3}
JobStartDate = {4}
JobCurrentStartDate = {4}
CompletionDate = {5}
RemoteWallClockTime = {6}
RemoteUserCpu = {6}
Owner = "user{7}"
AccountingGroup = "group_{8}.user{7}"
ProjectName = "project{9}"
MachineAttrGLIDEIN_Site0 = "site{10}"
RequestCpus = {11}
RequestGPUs = {12}
RequestMemory = {13}
MachineAttrGPUs_DeviceName0 = "model {14}"
NumJobStarts = 1
JobStatus = 4
ExitCode = {15}
***
"""


def _day(day, count):
    """300 users of 30 groups, on 3 schedds and at 60 sites. Gives each schedd's history."""
    pick, begins = np.random.default_rng(day), FIRST_SECOND + day * DAY
    cluster, proc = np.divmod(np.arange(count) + day * count, 25)
    user, ended = cluster * 7919 % 300, np.sort(pick.integers(begins, begins + DAY, count))
    wall, cores = pick.integers(60, 28_000, count), np.array([1, 1, 1, 2, 4, 8])[cluster % 6]
    columns = [cluster, proc, user % 3, ended - wall - pick.integers(10, 30_000, count), ended - wall, ended, wall]
    columns += [user, user % 30, user % 80, pick.integers(0, 60, count), cores, cluster % 19 == 0, cores * 2048]
    table = np.column_stack([*columns, cluster % 4, pick.random(count) < 0.05])
    return {schedd: "".join(_AD.format(*row) for row in table[user % 3 == schedd].tolist()) for schedd in range(3)}


def _samples(day):
    """Of the machines and the quotas, each hour."""
    machines = quotas = ""
    for at in range(FIRST_SECOND + day * DAY, FIRST_SECOND + (day + 1) * DAY, 3600):
        for site in range(60):
            sizes = {"Cpus": at // 3600 % 9 * 5, "TotalSlotCpus": 400, "Memory": 10**5, "TotalSlotMemory": 10**6}
            machines += slot(f"slot1@node{site}", at - T0, PartitionableSlot=True, GLIDEIN_Site=f"site{site}", **sizes)
        for group in range(30):
            quotas += ad(MyType="Accounting", Name=f"group_{group}", IsAccountingGroup=True, LastUpdate=at, EffectiveQuota=800) + "\n"  # fmt: skip
    return {f"machines.{day}": machines, f"quotas.{day}": quotas}


def measure(folder, jobs_a_day, runs):
    write(folder, {"condorlake.toml": _SETTINGS})
    for first in range(len(list(folder.glob("read/*"))) * _DAYS_A_RUN, DAYS, _DAYS_A_RUN):
        for day in range(first, first + _DAYS_A_RUN):
            histories = {f"ap{schedd}/history.{day}": text for schedd, text in _day(day, jobs_a_day).items()}
            write(folder / "in", histories | _samples(day))
        timed(*COMMAND, "ingest", cwd=folder)
        shutil.rmtree(folder / "in")
        write(folder / "read", {str(first): ""})
    statement = (*COMMAND, "statement", "--month", MONTH)
    [total] = json.loads(timed(*statement, "--format", "json", "--section", "total", cwd=folder).output)
    assert total["is_whole"] and abs(total["jobs"] / (30 * jobs_a_day) - 1) < 0.01
    for more in ((), ("--output", "statement.html"), ("--group", "group_7", "--output", "group.html")):
        measured = median_of(runs, lambda more=more: timed(*statement, *more, cwd=folder))
        under(f"`{' '.join(('statement', *more))}` on {DAYS * jobs_a_day:,} jobs", 5, measured.seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", type=int, default=50_000, help="a day")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    measure(options.folder.resolve(), options.jobs, options.runs)
