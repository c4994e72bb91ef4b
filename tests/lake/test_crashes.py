import os
import random
import shutil
import signal
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from condorlake import export
from tests.helpers import DATA_RELATIONS, ROOT, SAMPLE, UTC, contents, ingest

pytestmark = pytest.mark.slow
COMPARED = [*DATA_RELATIONS, "source_files", "(select kind, path, position, reason from ingest_issues)"]
EXPORTED = export.Selection(("jobs", "events", "dag_runs"))
STAGES = {
    "search": "condorlake.sources.files.discover",
    "read": "condorlake.sources.chunks",
    "parts": "condorlake.lake.parts",
    "commit and rename": "condorlake.lake.store",
    "parse": "condorlake.warehouse.extract",
    "load": "condorlake.warehouse.load",
    "models": "condorlake.warehouse.runner",
    "publish": "condorlake.warehouse.build",
    "export": "condorlake.export.files",
}
KILLS_PER_STAGE = 3


def run(data, folder, *death):
    command = [sys.executable, "-m", "tests.lake.killed_run", data, folder, *map(str, death)]
    # How many calls a run makes depends on the order of its sets.
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": "0"}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def everything(data):
    exported = {
        name: sorted(map(str, pq.read_table(data / "export" / name).to_pylist())) for name in EXPORTED.relations
    }
    return contents(data, COMPARED), exported


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """Last night's data folder, tonight's input, the calls of a first and of a later run, and what one clean run gives."""
    work = tmp_path_factory.mktemp("crashes")
    folder, data = work / "in", work / "data"
    shutil.copytree(SAMPLE / "dags" / "subdag", folder / "subdag")
    growing = [SAMPLE / "history/ap2/history", SAMPLE / "userlogs/plain_ap2.log", SAMPLE / "eventlog/EventLog.5"]
    for path in growing:
        (folder / path.name).write_bytes(path.read_bytes()[:20_000])
    ingest(data, folder)
    export.export(data, UTC, selection=EXPORTED)
    shutil.copytree(data, work / "last-night")
    for path in (*growing, SAMPLE / "queue/ap2.json"):
        shutil.copy(path, folder)
    shutil.copytree(SAMPLE / "dags" / "job_exit", folder / "job_exit")

    calls = [run(own, folder).stdout.split() for own in (work / "first", data)]
    ingest(work / "clean", folder)
    export.export(work / "clean", UTC, selection=EXPORTED)
    return work, calls, everything(work / "clean")


@pytest.mark.parametrize("stage", STAGES)
def test_a_run_killed_anywhere_is_made_good_by_the_next(scene, stage):
    work, calls, clean = scene
    data, rng = work / "data", random.Random(stage)
    first, later = ([at for at, module in enumerate(own, 1) if module == STAGES[stage]] for own in calls)
    for number, point in enumerate([rng.choice(first), *rng.sample(later, KILLS_PER_STAGE - 1)]):
        shutil.rmtree(data)
        if number:  # the first kill of each stage is of a first run
            shutil.copytree(work / "last-night", data)
        killed = run(data, work / "in", point, rng.choice((0, 0, 0.004, 0.03)))
        assert killed.returncode == -signal.SIGKILL, killed.stderr
        if number:  # readers still see a whole night
            assert len(contents(data, ["dag_runs"])["dag_runs"]) in (2, 3)
        ingest(data, work / "in")
        export.export(data, UTC, selection=EXPORTED)
        assert everything(data) == clean, point
