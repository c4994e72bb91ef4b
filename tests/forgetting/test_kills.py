"""A `forget` that is killed at any write leaves every hour counted, and the next run finishes it."""

import os
import signal
import subprocess
import sys

import pytest

from condorlake import export
from condorlake.forgetting import forget
from tests.forgetting.accounts import totals
from tests.forgetting.pool import write_pool
from tests.forgetting.search import files_with
from tests.helpers import ROOT, UTC, ingest

pytestmark = pytest.mark.slow

# Dies just before the first rename to, or deletion of, a file that fits the pattern.
KILLED = """
import os, re, signal, sys
from pathlib import Path
from condorlake.forgetting import forget
from tests.helpers import UTC

data, act, pattern = sys.argv[1:]

def watch(event, arguments):
    if event == f"os.{act}" and re.search(pattern, str(arguments[1 if act == "rename" else 0])):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(watch)
forget(Path(data), UTC, "zelda")
"""
POINTS = {
    "before the order is stored": ("rename", "forgotten.json"),
    "while the lake is rewritten": ("remove", r"lake/(ads|events|dags)/"),
    "before the commit": ("rename", "manifests/"),
    "before the publication": ("rename", "warehouse.duckdb"),
    "before the old manifests go": ("remove", "manifests/"),
    "in the export": ("rename", "export/"),
}


@pytest.mark.parametrize("point", POINTS)
def test_the_next_run_finishes_a_killed_forget(tmp_path, point):
    data, pool = tmp_path / "data", write_pool(tmp_path / "pool")
    ingest(data, pool)
    export.export(data, UTC, selection=export.Selection(("jobs", "events")))
    expected = totals(data)

    command = [sys.executable, "-c", KILLED, data, *POINTS[point]]
    killed = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert totals(data) == expected

    assert not ingest(data, pool).failures
    if point == "before the order is stored":
        assert forget(data, UTC, "zelda").due.jobs == 17
    assert totals(data) == expected
    assert files_with(data, b"zelda|thesis") == []
