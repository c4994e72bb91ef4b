"""Forgetting changes no group's hours, waits or charges, however often the same records are read."""

import gzip
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from condorlake import config, repair
from condorlake.forgetting import forget
from tests.accounts import months
from tests.forgetting.accounts import totals
from tests.forgetting.search import files_with
from tests.helpers import SAMPLE, cli, contents, ingest, one, write

pytestmark = pytest.mark.slow
SETTINGS = config.Settings(timezone="UTC", year=2026)


def read_again(data, folder):
    """Every file in a form that no stream recognises: a copy of each DAG, and each log and history with a new start."""
    again = folder.with_name("again")
    shutil.copytree(folder, again)
    for file in (*again.glob("history/*/*"), *again.glob("userlogs/*.log"), *again.glob("dags/*/*.log")):
        file.write_bytes(b"\n" + file.read_bytes())
    outcome = ingest(data, again, settings=SETTINGS)
    assert outcome.batch.runs[0].ads > 400
    assert outcome.batch.runs[0].events > 1000
    assert not outcome.failures


@pytest.mark.parametrize("owner", ["farah", "pooluser", None])
def test_the_sample_keeps_its_totals_and_loses_the_name(tmp_path, owner):
    data, folder = tmp_path / "data", shutil.copytree(SAMPLE, tmp_path / "in")
    ingest(data, folder, settings=SETTINGS)
    expected, name = totals(data), owner or "pooluser"
    events = one(data, "select count(*) from events")
    assert files_with(data, name.encode())

    report = forget(data, SETTINGS, owner, None if owner else datetime.now(UTC))
    assert report.due.jobs
    assert totals(data) == expected
    assert one(data, "select count(*) from events") < events
    if owner:
        assert files_with(data, name.encode()) == []
    if owner == "pooluser":
        assert one(data, "select count(*) from dag_runs") == 0
        assert one(data, "select count(*) from events where cluster_id > 0") == 0
    after = contents(data, rounded=True)

    assert not ingest(data, folder, settings=SETTINGS).is_published
    repair.redact(data, SETTINGS)  # which also rebuilds
    assert contents(data, rounded=True) == after

    read_again(data, folder)
    assert totals(data) == expected
    assert one(data, "select count(*) from jobs where ? in (owner, acct_user)", name) == 0
    if owner:
        assert files_with(data, name.encode()) == []
    if owner == "pooluser":
        assert one(data, "select count(*) from dag_runs") == 0


def test_jobs_known_only_from_logs_keep_their_hours_and_meet_their_ads_later(tmp_path):
    data, logs = tmp_path / "data", [SAMPLE / "eventlog", SAMPLE / "userlogs"]
    ingest(data, *logs, settings=SETTINGS)
    expected = totals(data)
    assert forget(data, SETTINGS, before=datetime.now(UTC)).due.logged_jobs > 200
    assert totals(data) == expected

    ingest(data, SAMPLE / "history", settings=SETTINGS)
    ingest(tmp_path / "plain", *logs, SAMPLE / "history", settings=SETTINGS)
    hours = ["(select acct_group, sum(core_hours) from usage_daily group by all)"]
    assert contents(data, hours, rounded=True) == contents(tmp_path / "plain", hours, rounded=True)


def test_fourteen_months_cost_each_group_what_they_did():
    jobs = months.jobs(seed=5, count=600)
    epochs, history = map("".join, zip(*(job.records() for job in jobs), strict=True))
    write(Path(), {"in/epoch_history": epochs, "in/history": history, "condorlake.toml": months.SETTINGS})
    data, settings = Path("data").resolve(), config.load(Path("condorlake.toml"))
    ingest(data, Path("in").resolve(), settings=settings)

    def statement():
        text = cli("statement", "--month", "2025-11", "--format", "json").stdout
        sections = json.loads(text, parse_float=lambda number: round(float(number), 6))
        return {name: sections[name] for name in ("total", "charges", "groups", "projects", "group_waits", "months")}

    expected = totals(data), statement()
    report = forget(data, settings, "hana")
    assert report.due.jobs == sum(job.user == "hana" for job in jobs)
    assert report.warnings == ["these have the name in their own, and keep it: project hana-study"]
    middle = months.midnight(months.MONTHS[10]) - 10 * months.DAY
    report = forget(data, settings, before=datetime.fromtimestamp(middle, UTC))
    assert report.due.jobs == sum(job.user != "hana" and job.attempts[-1][1] < middle for job in jobs)
    write(Path("in"), {"old.gz": gzip.compress(f"\n{history}{epochs}".encode())})
    assert ingest(data, Path("in").resolve(), settings=settings).batch.runs[0].ads > 1200

    assert (totals(data), statement()) == expected
    named = one(data, "select count(*) from jobs where owner not like 'forgotten-%'")
    assert named == sum(job.user != "hana" and job.attempts[-1][1] >= middle for job in jobs)
    truth = sum(own for (_, group, what), own in months.truth(jobs).items() if (group, what) == ("bio.lab", "cost"))
    assert one(data, "select sum(cost)::double from charges where acct_group = 'bio.lab'") == pytest.approx(
        float(truth)
    )
