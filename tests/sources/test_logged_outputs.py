"""The stderr of a plain job is found from its log: through the submit file that names the log, or else by its name."""

import os
import time
from pathlib import Path

import pytest

from tests.databases import database
from tests.helpers import cli, event, execute, ingest, life, one, rows, submit, write

SAID, CAVEAT = "Error: the job's own", "[This file was found by its name; it may be another job's.]\n"
FAILED = life((12, 3), code=1)

# A folder's files, and the evidence for job 12.3.
LAYOUTS = {
    "macros": ({"logs/12.log": FAILED, "f.jdl": "n = f\nLog = logs/$(ClusterId).log\nError = e/$(n)_$(ProcId)\nqueue 9", "e/f_3": SAID, "e/f_0": "another"}, SAID),
    "initialdir": ({"r3/j.log": FAILED, "f.sub": "initialdir = r$(Process)\nlog = j.log\nerror = oops\nqueue 9", "r3/oops": SAID, "oops": "another"}, SAID),
    "items": ({"j.log": FAILED, "submit_f": "log = j.log\nerror = $(x).txt\nqueue x from list", "list": "a\nb\nc\nd", "d.txt": SAID}, SAID),
    "moved": ({"l/j.log": FAILED, "f.sub": "log = /gone/run/l/j.log\nerror = /gone/run/e/$(Process)\nqueue 9", "e/3": SAID}, SAID),
    "saved_on_windows": ({"j.log": FAILED, "f.sub": "\ufeffLOG = j.log\r\nERROR = e$(Process)\r\nqueue 9\r\n", "e3": SAID}, SAID),
    "of_another_log": ({"j.log": FAILED, "f.sub": "log = other/j.log\nerror = e\nqueue", "e": "another"}, "The files hold none"),
    "by_id": ({"log/all.log": FAILED, "err/job_12_3.err": SAID, "err/job_12_30.err": "another", "err/job_112_3.err": "another"}, CAVEAT + SAID),
    "by_name": ({"log/fit.log": FAILED, "error/fit.error": SAID}, CAVEAT + SAID),
    "shared": ({"j.log": life((12, 2)) + FAILED, "f.sub": "log = j.log\nerror = e\nqueue 9", "e": SAID}, "[Other jobs write"),
    "shared_with_later_jobs": ({"j.log": life((12, 3), code=1), "f.sub": "log = j.log\nerror = e$(Cluster)\nqueue 9", "e12": SAID}, "[Other jobs write"),
    "used_again": ({"j.log": FAILED + life(13, start=500), "f.sub": "log = j.log\nerror = e\nqueue", "e": "another"}, "has been used again"),
    "unset": ({"j.log": FAILED, "f.sub": "log = j.log\nqueue"}, "sets no error or output file"),
    "never_ran": ({"j.log": submit((12, 3), 0) + event(12, (12, 3), 9, "Job was held.", "\tTransfer input files failure"), "j.err": "another"}, "Transfer input"),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout(name, load):
    files, right = LAYOUTS[name]
    evidence = one(load(files), "select evidence from job_diagnoses where proc_id = 3")
    assert evidence == right if SAID in right else right in evidence
    assert "another" not in evidence.replace("another job's", "")


def test_a_file_that_is_newer_than_the_log_is_another_jobs():
    folder = write(Path("run"), {"j.log": FAILED}, modified=time.time() - 300)
    with database(write(folder, {"j.err": "another"})) as db:
        assert "has been used again" in one(db, "select evidence from job_diagnoses")


def test_each_night_keeps_what_it_read_and_masks_it():
    files = {"j.log": submit(1, 0) + execute(1, 10), "f.sub": "log = j.log\nerror = e\nqueue", "e": ""}
    ingest("data", folder := write(Path("run").resolve(), files))
    for log, said in (
        (life(1, code=1), "first\npassword=hunter2"),
        (life(1, code=1) + life(2, code=1, start=999), "second"),
    ):
        ingest("data", write(folder, {"e": said, "j.log": log}))
    query, right = "select evidence from job_diagnoses order by cluster_id", [("first\npassword=***",), ("second",)]
    assert rows("data", query) == right
    cli("rebuild")
    assert rows("data", query) == right


@pytest.mark.skipif(os.geteuid(), reason="needs root, to make files of other users")
@pytest.mark.parametrize("foreign", ["e", "f.sub", "target"])
def test_only_files_of_the_logs_owner_are_read(foreign):
    error = "link" if foreign == "target" else "e"
    folder = write(Path("run"), {"j.log": FAILED, "f.sub": f"log = j.log\nerror = {error}\nqueue", "e": "PRIVATE"})
    write(folder, {"target": "PRIVATE"}).joinpath("link").symlink_to("target")
    for path in folder.iterdir():
        os.chown(path, 2 if path.name == foreign else 1, 1, follow_symlinks=False)
    with database(folder) as db:
        assert "PRIVATE" not in one(db, "select evidence from job_diagnoses")
        os.chown(folder / foreign, 1, 1)
    with database(folder) as db:
        assert "PRIVATE" in one(db, "select evidence from job_diagnoses")


def test_diagnose_on_plain_logs():
    log = "".join(life((5, proc), code=code) for proc, code in enumerate([1, 1, 0, 1, 1]))
    errors = {f"e{proc}": f"KeyError: {proc}" for proc in (0, 1, 3)} | {"e4": "OSError: Disk quota exceeded"}
    said = cli(
        "diagnose", write(Path("run"), {"j.log": log, "f.sub": "log=j.log\nerror=e$(Process)\nqueue 5"} | errors)
    ).stdout
    assert "3 jobs (5.0-1, 5.3): failed" in said and "Job 5.4: failed" in said and "quota was full" in said
    assert "no job that is held" in cli("diagnose", write(Path("good"), {"j.log": life(1)})).stdout
