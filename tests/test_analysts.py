"""The recipes of docs/analysts.md, run as they are printed."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import duckdb
import pytest

from condorlake import export
from condorlake.config import Settings
from tests.conftest import made_once
from tests.helpers import ROOT, T0, finished, ingest, write

PAGE = (ROOT / "docs" / "analysts.md").read_text()
RECIPES = dict(re.findall(r"(?ms)^## ([^\n]*)\n\n```python\n(.*?)^```", PAGE))
# By heading: the library, and how to get plain rows from the `hours` that the recipe leaves.
READERS = {
    "pandas": ("pandas", "hours.astype(object).where(hours.notna(), None).values.tolist()"),
    "Polars": ("polars", "hours.rows()"),
    "Spark": ("pyspark", "hours.collect()"),
}
LOCAL_SPARK = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_SUBMIT_ARGS": "--master local[1] --conf spark.ui.enabled=false pyspark-shell",
}

HOUR = 3600
MARCH = T0 - 6 * HOUR  # midnight in Chicago, at the start of 2026-03-01
JOBS = [  # group, start in hours after MARCH, hours, cores
    ("physics", -2, 5, 4),  # two hours in February and three in March; by UTC, all five are in March
    ("physics", 30, 1, 2),
    ("biology", 10, 3, 1),
    (None, -30, 2, 3),
    (None, 5, 1, 1),
    (None, 50, 2, 2),
]
CORE_HOURS = {
    ("2026-02", "physics"): 2 * 4,
    ("2026-02", None): 2 * 3,
    ("2026-03", "physics"): 3 * 4 + 1 * 2,
    ("2026-03", "biology"): 3 * 1,
    ("2026-03", None): 1 * 1 + 2 * 2,
}


def ran(cluster, group, start, hours, cores):
    started, seconds = MARCH + start * HOUR, hours * HOUR
    times = {"QDate": started, "JobStartDate": started, "JobCurrentStartDate": started}
    times |= {"CompletionDate": started + seconds, "RemoteWallClockTime": seconds}
    return finished(cluster, JobUniverse=5, NumJobStarts=1, AcctGroup=group, RequestCpus=cores, **times)


def make_export(folder):
    settings = Settings(timezone="America/Chicago")
    history = "".join(ran(cluster, *job) for cluster, job in enumerate(JOBS, 1))
    ingest(folder / "data", write(folder / "input", {"history": history}), settings=settings)
    export.export(folder / "data", settings, selection=export.Selection(["usage_daily"]))
    # As while an export runs.
    write(folder / "data/export/usage_daily", {".draft": b"PAR1 half written"})


@pytest.fixture
def beside_the_export(monkeypatch):
    monkeypatch.chdir(made_once("analysts", make_export))


def test_no_recipe_goes_untested():
    assert list(RECIPES) == list(READERS)
    assert (PAGE.count("```python"), PAGE.count("```sql")) == (len(READERS), 1)


@pytest.mark.parametrize("name", ["pandas", "Polars", pytest.param("Spark", marks=pytest.mark.slow)])
def test_a_recipe_gives_the_hours_that_the_jobs_ran(beside_the_export, name):
    library, as_rows = READERS[name]
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    if name == "Spark" and not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java, which is not installed")
    # In a process of its own, whose time zone is not the pool's.
    script = f"{RECIPES[name]}\nimport json\nprint(json.dumps({as_rows}))"
    env = os.environ | LOCAL_SPARK | {"TZ": "Pacific/Honolulu"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env, timeout=300)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout.splitlines()[-1])
    assert len(found) == len(CORE_HOURS)
    assert {(month, group): hours for month, group, hours in found} == pytest.approx(CORE_HOURS)


def test_the_query_for_bi_tools_gives_the_hours_that_the_jobs_ran(beside_the_export):
    with duckdb.connect() as db:
        found = db.execute(re.search(r"(?s)```sql\n(.*?)```", PAGE)[1]).fetchall()
    expected = {(month, group or "(no group)"): hours for (month, group), hours in CORE_HOURS.items()}
    assert len(found) == len(expected)
    assert {(f"{month:%Y-%m}", group): hours for month, group, hours in found} == pytest.approx(expected)
