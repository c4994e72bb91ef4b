"""`forget --before`, and the setting forget.after_days."""

import time
from datetime import UTC, datetime

import pytest

from condorlake import config, repair
from condorlake.forgetting import forget
from condorlake.warehouse import build_info
from tests.forgetting.accounts import totals
from tests.forgetting.pool import ran
from tests.forgetting.search import files_with
from tests.helpers import T0, dagman_out, execute, finished, ingest, life, node_job, one, rows, submit, terminate, write

pytestmark = pytest.mark.slow
DAY = 86400


def after_days(days):
    return config.Settings(timezone="UTC", forget=config.Forget(after_days=days))


def test_each_night_forgets_what_has_come_of_age_and_rebuilds_only_then(tmp_path):
    data, now = tmp_path / "data", int(time.time()) - T0
    files = {"long.log": submit(9, now - 25 * DAY) + execute(9, now - 25 * DAY)}
    for age in (40, 20, 5):
        start = now - age * DAY
        files[f"history.{age}"] = finished(age, QDate=T0 + start, **ran("ann", start + 10, 3600, Cmd=f"/program{age}"))
        files[f"{age}.log"] = life(age, run=3600, start=start)
    ingest(data, folder := write(tmp_path / "in", files), settings=after_days(30))

    def whole_jobs():
        of_ads = rows(data, "select cluster_id from jobs where owner = 'ann' order by all")
        of_logs = rows(data, "select distinct cluster_id from events where cluster_id <> 9 order by all")
        assert of_ads == of_logs
        return [cluster for (cluster,) in of_ads]

    assert whole_jobs() == [5, 20]
    built = build_info.read(data).build_id
    assert not ingest(data, folder, settings=after_days(30)).is_published
    ingest(
        data,
        write(folder, {"history.0": finished(77, QDate=T0 + now, **ran("bob", now, 0, "chem"))}),
        settings=after_days(30),
    )
    assert build_info.read(data).build_id == built

    ingest(data, folder, settings=after_days(10))
    assert whole_jobs() == [5]
    assert files_with(data, b"program[24]0") == []
    assert one(data, "select sum(core_hours) from usage_daily where acct_group = 'bio'") == pytest.approx(3)
    # A job that has been running since before then is not cut off.
    with (folder / "long.log").open("a") as log:
        log.write(terminate(9, now - DAY))
    ingest(data, folder, settings=after_days(10))
    assert one(data, "select slot_seconds from job_attempts where cluster_id = 9") == 24 * DAY


def test_a_log_without_years_keeps_them_when_its_first_events_go(tmp_path):
    def job(cluster, day):
        return (
            submit(cluster, f"{day} 10:00:00")
            + execute(cluster, f"{day} 10:01:00")
            + terminate(cluster, f"{day} 11:01:00")
        )

    data, settings = tmp_path / "data", config.Settings(timezone="UTC", year=2023)
    ingest(
        data,
        folder := write(tmp_path / "in", {"log": job(1, "11/20") + job(2, "12/30") + job(3, "01/05")}),
        settings=settings,
    )
    assert forget(data, settings, before=datetime(2024, 1, 1, tzinfo=UTC)).due.jobs == 2
    assert forget(data, settings, before=datetime(2024, 2, 1, tzinfo=UTC)).due.jobs == 1
    with (folder / "log").open("a") as log:
        log.write(job(4, "03/01"))
    ingest(data, folder, settings=settings)
    days = rows(data, "select day::varchar from usage_daily where core_hours = 1 order by day")
    assert days == [("2023-11-20",), ("2023-12-30",), ("2024-01-05",), ("2024-03-01",)]


def test_a_forgotten_dag_that_is_run_again_is_read_whole(tmp_path):
    data, settings = tmp_path / "data", config.Settings(timezone="UTC")
    first = dagman_out(*(line for cluster in range(1, 40) for line in node_job("A", cluster, 1)))
    ingest(data, folder := write(tmp_path / "in", {"x.dag": "JOB A s", "x.dag.dagman.out": first}), settings=settings)
    assert forget(data, settings, before=datetime.fromtimestamp(T0 + DAY, UTC)).due.dags == 1
    assert not ingest(data, folder, settings=settings).is_published
    assert one(data, "select count(*) from dag_runs") == 0

    second = dagman_out(*node_job("A", 50), cluster=49, status=0, start=2 * DAY)
    ingest(data, write(folder, {"x.dag.dagman.out": first + second}), settings=settings)
    expected = totals(data)
    assert rows(data, "select status, executions from dag_runs") == [("succeeded", 2)]
    repair.rebuild(data, settings)
    assert totals(data) == expected
