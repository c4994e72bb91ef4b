"""docs/tutorial.md: its commands give the outputs that it shows, and those are right by the sample's own files."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

from tests.helpers import ROOT, SAMPLE

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs" / "tutorial.md").read_text()
BLOCKS = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", PAGE)
# Each block of commands, with the block of output that follows it, if one does.
STEPS = [
    (commands, shown if next_language == "text" else None)
    for (language, commands), (next_language, shown) in zip(BLOCKS, [*BLOCKS[1:], ("", "")], strict=True)
    if language == "sh"
]
# The Makefile's own recipe, less the installation.
DEMO = f"make --no-print-directory --file {shlex.quote(str(ROOT / 'Makefile'))} --old-file .venv/installed demo"
STATUSES = {"1": "idle", "2": "running", "3": "removed", "4": "completed", "5": "held"}
UNIVERSES = {"5": "vanilla", "7": "scheduler"}


def is_shown(shown, printed):
    """A line of three dots stands for any number of lines."""
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in shown.splitlines())
    return bool(re.fullmatch(pattern, printed))


def output_of(command):
    [shown] = [shown for commands, shown in STEPS if command in commands]
    return shown


def table_of(command):
    """The rows of the table that the page shows, header first."""
    lines = output_of(command).replace(",", " ").splitlines()
    return [line.split() for line in lines if " " in line and not line.startswith("-")]


def ads_in(*paths):
    """Read without the product, so that its mistakes cannot become the page's."""
    records = (record for path in paths for record in re.split(r"(?m)^(?:\*\*\*.*)?\n", path.read_text()))
    ads = (re.findall(r'(?m)^(\w+) = "?(.*?)"?$', record) for record in records)
    return [dict(ad) for ad in ads if ad]


def test_the_commands_print_what_the_page_shows(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "data" / "sample")
    # The environment that runs the tests stands in for the one that `make demo` installs.
    scripts = tmp_path / ".venv" / "bin"
    scripts.mkdir(parents=True)
    (scripts / "condorlake").symlink_to(Path(sysconfig.get_path("scripts")) / "condorlake")
    (scripts / "activate").touch()
    env = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"}

    for commands, shown in STEPS:
        script = commands.replace("make demo", DEMO)
        done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), commands
        assert is_shown(shown or "", done.stdout), f"{commands}printed:\n{done.stdout}"


def test_no_block_goes_untested():
    assert len(BLOCKS) == len(STEPS) + sum(shown is not None for _, shown in STEPS)


def test_the_running_jobs_are_those_of_the_saved_queues():
    ads = ads_in(SAMPLE / "queue" / "ap1.long") + json.loads((SAMPLE / "queue" / "ap2.json").read_text())
    running = Counter()
    for ad in (ad for ad in ads if STATUSES[str(ad["JobStatus"])] == "running"):
        site = ad.get("MachineAttrGLIDEIN_CMSSite0", "unknown")
        job_type = ad.get("CMS_JobType") or UNIVERSES[str(ad["JobUniverse"])]
        running.update((row, column) for row in (site, "total") for column in (job_type, "total"))
    [_, *columns], *rows = table_of("make demo")
    shown = {(row, column): int(jobs) for row, *cells in rows for column, jobs in zip(columns, cells, strict=True)}
    assert Counter(shown) == running


def test_the_diagnosis_is_the_planted_fault(truth):
    [cause] = truth["dags"]["dags/job_exit/reco.dag"]["root_causes"]
    last_job = cause["job_ids"][-1]
    history = ads_in(*SAMPLE.glob("history/ap1/history*"))
    [site] = [ad["MachineAttrGLIDEIN_CMSSite0"] for ad in history if f"{ad['ClusterId']}.{ad['ProcId']}" == last_job]
    shown = output_of("condorlake diagnose")
    assert (
        f"{cause['node']}: job exit, exit code {cause['exit_code']}, {cause['attempts']} attempts,"
        f" job {last_job}, at {site}, blocks {len(cause['blocked'])} "
    ) in " ".join(shown.split())
    assert re.findall(r"(?m)^ +\| (.*)", shown) == (SAMPLE / cause["evidence_file"]).read_text().splitlines()


def test_the_counts_of_jobs_are_the_recorded_ones(truth):
    schedds = truth["schedds"]
    ended = [[name, *map(str, count)] for name, own in schedds.items() for count in own["history_by_status"].items()]
    assert table_of("from jobs group by")[1:] == sorted(ended)
    queued = sum((Counter(own["queue"]) for own in schedds.values()), Counter())
    assert {status: int(jobs) for status, jobs in table_of("from queue")[1:]} == queued


def test_the_failures_by_group_are_those_of_the_history_files():
    history = ads_in(*SAMPLE.glob("history/*/history*"))
    completed = [ad for ad in history if STATUSES[ad["JobStatus"]] == "completed" and "AcctGroup" in ad]
    jobs = Counter(ad["AcctGroup"] for ad in completed)
    failed = Counter(ad["AcctGroup"] for ad in completed if ad["ExitBySignal"] == "true" or ad["ExitCode"] != "0")
    assert table_of("from group_failures")[1:] == [[name, str(jobs[name]), str(failed[name])] for name in sorted(jobs)]
    assert table_of("all.parquet")[1:] == [[str(jobs.total()), str(failed.total())]]
