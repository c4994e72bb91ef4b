"""A run, a schedd or a log is one thing, however it is moved, linked or rotated."""

import shutil
from datetime import date

import pytest

from condorlake import repair
from condorlake.warehouse.increments import waves
from tests.helpers import (  # fmt: skip
    FIXTURES,
    SAMPLE,
    T0,
    UTC,
    cli,
    cli_json,
    contents,
    dagman_out,
    finished,
    ingest,
    life,
    node_job,
    one,
    queued,
    rows,
    submit,
    write,
)

pytestmark = pytest.mark.slow

RUNS = "select dag_path, executions, status from dag_runs order by 1"
RERUN = dagman_out(*node_job("calibrate", 900), cluster=899, status=0, start=400 * 86400)


def same_after_rebuild(tmp_path):
    before = contents("data")
    repair.rebuild(tmp_path / "data", UTC)
    return contents("data") == before


@pytest.fixture
def run(tmp_path):
    folder = shutil.copytree(SAMPLE / "dags/job_exit", tmp_path / "in/run")
    ingest("data", folder.parent, SAMPLE / "history")
    return next(folder.glob("*.dag"))


def test_a_renamed_run_is_one_run_at_its_latest_path(tmp_path, run):
    def told():
        return str(
            contents("data", ["dag_runs", "dag_nodes", "dag_edges", "dag_attempts", "dag_diagnoses", "job_delays"])
        )

    first, folder = told(), run.parent
    for name in ("moved", "again", "run"):
        folder = folder.rename(folder.with_name(name))
        ingest("data", folder.parent)
        assert told() == first.replace("/in/run/", f"/in/{name}/").replace("/in/run &&", f"/in/{name} &&")
    assert one("data", "select owner from dag_runs") == "pooluser" and same_after_rebuild(tmp_path)


def test_a_run_that_is_moved_away_to_make_room_for_the_next(tmp_path, run):
    old = run.parent.rename(run.parent.with_name("old"))
    write(run.parent, {run.name: "JOB calibrate s", f"{run.name}.dagman.out": RERUN})
    ingest("data", old.parent)
    assert rows("data", RUNS) == [(str(old / run.name), 1, "failed"), (str(run), 1, "succeeded")]
    assert same_after_rebuild(tmp_path)


def test_a_copy_is_a_run_of_its_own_until_the_original_is_gone(tmp_path, run):
    failures = one("data", "select sum(failures) from failure_signatures")
    rerun, archived = (shutil.copytree(run.parent, run.parent.with_name(name)) for name in ("rerun", "archived"))
    with (rerun / f"{run.name}.dagman.out").open("a") as file:
        file.write(RERUN)
    ingest("data", rerun)
    assert rows("data", RUNS) == [(str(rerun / run.name), 2, "succeeded"), (str(run), 1, "failed")]
    assert one("data", "select sum(failures) from failure_signatures") == failures
    ingest("data", archived)
    shutil.rmtree(run.parent)
    ingest("data", archived.parent)
    assert rows("data", RUNS) == [(str(archived / run.name), 1, "failed"), (str(rerun / run.name), 2, "succeeded")]


def test_a_run_reached_through_a_link(tmp_path, run):
    (tmp_path / "link").symlink_to(run.parent)
    (tmp_path / "in/also.dag.dagman.out").symlink_to(f"{run}.dagman.out")
    ingest("data", tmp_path / "link", tmp_path / "link" / run.name, tmp_path / "in")
    assert rows("data", RUNS) == [(str(run), 1, "failed")]
    assert len(cli_json("diagnose", "--dag", f"link/{run.name}")["causes"]) == 1


@pytest.mark.parametrize("named", ["link", "link/log", "other/log"])
def test_a_linked_source_keeps_its_zone(tmp_path, named):
    write(tmp_path, {"real/log": submit(1, 0), "condorlake.toml": 'timezone = "UTC"\n[[source]]\npath = "link"\ntimezone = "Asia/Tokyo"'})  # fmt: skip
    (tmp_path / "link").symlink_to("real")
    (write(tmp_path / "other", {}) / "log").symlink_to("../real/log")
    cli("ingest", named)
    assert one("data", f"select (epoch(event_at) - {T0}) / 3600 from events") == -9


def test_edges_stay_when_the_dag_file_is_deleted(tmp_path, run):
    before = contents("data")
    run.unlink()
    ingest("data", run.parent)
    assert contents("data") == before and before["dag_edges"] and same_after_rebuild(tmp_path)


def test_the_latest_reading_of_a_dag_wins_in_whatever_order_they_are_loaded(tmp_path, monkeypatch):
    lines = node_job("A", 1, 1)
    for out in (dagman_out(*lines[:2], status=None), dagman_out(*lines)):
        ingest("data", write(tmp_path / "in", {"x.dag": "JOB A s", "x.dag.dagman.out": out}))
    monkeypatch.setattr(waves, "divide", lambda pieces: [[piece] for piece in reversed(pieces)])
    assert same_after_rebuild(tmp_path)
    assert one("data", "select dag_runs.status, dag_nodes.status from dag_runs, dag_nodes") == ("failed", "failed")


def test_dag_narrows_to_one_users_run_and_follows_it_when_it_moves(tmp_path):
    for cluster, user in enumerate(("alice", "bob"), 1):
        folder = tmp_path / "home" / user / "run"
        ad = finished(cluster, Owner=user, DAGManNodesLog=f"{folder}/./x.dag.nodes.log", RequestCpus=cluster)
        write(folder, {"x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*node_job("A", cluster, 1), start=cluster), "history": ad})  # fmt: skip
    ingest("data", tmp_path / "home")

    def found(dag):
        query = f"set variable dag = '{dag}'; select (select list(cluster_id order by 1) from dag_diagnoses), (select list(owner order by owner) from counted_jobs)"
        return one("data", query)

    assert found(f"{tmp_path}/home/alice/run/x.dag") == found(f"{tmp_path}/home/alice") == ([1], ["alice"])
    assert found(f"{tmp_path}/home/ali") == found("/run/x.dag") == (None, None)
    assert found("run/x.dag")[1] == ["alice", "bob"]
    (tmp_path / "home/alice/run").rename(tmp_path / "home/alice/done")
    ingest("data", tmp_path / "home")
    assert found(f"{tmp_path}/home/alice/done/x.dag") == ([1], ["alice"])


def test_a_yearless_dagman_out_passes_new_year_and_a_wrong_year_can_be_unset(tmp_path):
    out = "12/31 23:59:00 ** condor_scheduniv_exec.9.0 (CONDOR_DAGMAN) STARTING UP\n1/1 00:01:00 **** x (condor_DAGMAN) EXITING WITH STATUS 0\n"
    write(tmp_path / "in", {"x.dag.dagman.out": out, "log": submit(1, "12/31 23:59:30")}, modified=T0)
    days = "select started_at::date, ended_at::date, (select event_at::date from events) from dag_runs"
    write(tmp_path, {"old.toml": 'timezone = "UTC"\nyear = 2004', "nightly.toml": '[[source]]\npath = "other"'})
    cli("ingest", "in", "--config", "old.toml")
    for other_settings in ([], ["--config", "nightly.toml"]):
        cli("rebuild", *other_settings)
        assert one("data", days) == (date(2004, 12, 31), date(2005, 1, 1), date(2004, 12, 31))
    write(tmp_path, {"old.toml": 'timezone = "UTC"'})
    for settings in (["--config", "old.toml"], []):
        cli("rebuild", *settings)
        assert one("data", days) == (date(2025, 12, 31), date(2026, 1, 1), date(2025, 12, 31))


def test_an_xml_event_log_whose_header_is_rewritten_at_rotation_is_no_gap(tmp_path):
    nights = FIXTURES / "faults/jobs/xml-log-rotation"
    for night in ("night1", "night2"):
        shutil.rmtree("in", ignore_errors=True)
        ingest("data", shutil.copytree(nights / night, tmp_path / "in"))
    assert rows("data", "from ingest_issues") == []
    written = sum(path.read_text().count("EventTypeNumber") for path in (nights / "night2").iterdir())
    assert one("data", "select count(*) from events") == written


def test_the_oldest_rotation_dropping_off_is_no_gap_but_an_unread_one_is(tmp_path):
    folder = tmp_path / "in"
    for old, new in ((life(1), life(2)), (life(2) + life(3), life(4))):
        ingest("data", write(folder, {"jobs.log.1": old, "jobs.log": new}))
    assert rows("data", "from ingest_issues") == []
    ingest("data", write(folder, {"jobs.log.1": life(5), "jobs.log": life(6)}))
    assert rows("data", "select kind, parse_filename(path) from ingest_issues") == [("gap", "jobs.log")]


def test_a_log_and_its_copy_that_both_grow_are_no_gap(tmp_path):
    folder = tmp_path / "in"
    for files in ({"a.log": life(1)}, {"b.log": life(1)}, {"b.log": life(1) + life(2)}, {"a.log": life(1) + life(3)}):
        ingest("data", write(folder, files))
    assert (one("data", "select count(*) from events"), rows("data", "from ingest_issues")) == (9, [])


def test_an_excluded_schedd_leaves_the_queue_and_keeps_its_past(tmp_path):
    write(
        tmp_path,
        {"q": queued(1) + queued(2, schedd="old"), "history": finished(3, schedd="old", CompletionDate=T0 + 9000)},
    )
    cli("ingest", "q", "history")
    write(tmp_path, {"site.toml": '[pool]\nexclude = ["old"]'})
    for command in (["ingest", "q", "--config", "site.toml"], ["rebuild"]):
        cli(*command)
        assert rows("data", "select schedd from queue union all select schedd from snapshots") == [("ap1",)] * 2
    assert one("data", "set variable until = timestamptz '2026-03-02'; select count(*) from queue") == 2
    assert rows("data", "from disagreements") == []
