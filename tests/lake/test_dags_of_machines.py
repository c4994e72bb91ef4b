"""DAGs that other machines have read. Each access point has the same paths and the same cluster numbers."""

import re
import shutil

import pytest

from condorlake import repair, run
from condorlake.config import Settings
from condorlake.sources.files.discover import Place
from condorlake.sources.harvest import Request
from condorlake.warehouse.connection import narrow, open_read_only
from tests.databases import at, rows_of
from tests.helpers import (
    DATA_RELATIONS,
    SAMPLE,
    T0,
    UTC,
    cli,
    cli_json,
    contents,
    dagman_out,
    execute,
    finished,
    ingest,
    node_job,
    one,
    queued,
    rows,
    submit,
    terminate,
    write,
)  # fmt: skip


def harvest(tmp_path, machine, files):
    """The lake of a machine that has these files in `home`."""
    home = write(tmp_path / "home", files)
    settings = Settings(timezone="UTC", machine=machine)
    run.harvest_only(tmp_path / machine, settings, Request("ingest", (Place(str(home)),)))
    shutil.rmtree(home)
    return tmp_path / machine / "lake"


def failed_dag(schedd, code, second=0):
    """Node A of x.dag is cluster 10, and fails. Node S runs inner.dag, which succeeds."""
    log = submit(10, 10 + second, "A", schedd) + execute(10, 20 + second) + terminate(10, 30 + second, code)
    return {
        "x.dag": "JOB A a.sub\nSUBDAG EXTERNAL S inner.dag\n",
        "a.sub": "error = a.err\nqueue\n",
        "a.err": f"Error: trouble on {schedd}\n",
        "x.dag.dagman.out": dagman_out(*node_job("A", 10, code), "ERROR: the following job(s) failed:", "Node Name: A"),
        "x.dag.nodes.log": log,
        "inner.dag": "JOB B b.sub\n",
        "inner.dag.dagman.out": dagman_out(cluster=11, status=0),
    }


def ads(home, schedd, second=0):
    of_dag = {"schedd": schedd, "DAGManNodesLog": f"{home}/./x.dag.nodes.log", "DAGManJobId": 9}
    ran = {"QDate": T0 + 10 + second, "JobCurrentStartDate": T0 + 20 + second, "NumJobStarts": 1, "ExitCode": 1}
    dagman = finished(9, schedd=schedd, Cmd="/usr/bin/condor_dagman", ExitCode=1)
    return {
        f"{schedd}/history": finished(10, DAGNodeName="A", **of_dag, **ran) + dagman,
        f"{schedd}/queue": queued(12, DAGNodeName="C", **of_dag),
    }


@pytest.mark.slow
@pytest.mark.parametrize("are_ads_first", [True, False])
def test_equal_paths_on_two_machines_are_two_dags_each_with_its_own_jobs(tmp_path, are_ads_first):
    home = tmp_path / "home"
    lakes = [harvest(tmp_path, "ap1", failed_dag("east", 1)), harvest(tmp_path, "ap2", failed_dag("west", 2, 5))]
    network = write(tmp_path / "ads", ads(home, "east") | ads(home, "west", 5) | ads(home, "north", 50))
    for sources in ([network], lakes) if are_ads_first else (lakes, [network]):
        ingest("data", *sources)
        cli("export", "--data", "data")

    first, second = f"ap1:{home}/x.dag", f"ap2:{home}/x.dag"
    assert rows("data", "select machine, dag_path, parent_dag_path from dag_runs order by all") == [
        ("ap1", f"ap1:{home}/inner.dag", first), ("ap1", first, None),
        ("ap2", f"ap2:{home}/inner.dag", second), ("ap2", second, None),
    ]  # fmt: skip
    for relation in ("jobs", "queue", "job_attempts", "'data/export/jobs/*.parquet'", "internal.attempts"):
        found = rows("data", f"select schedd, dag_path from {relation} where dag_path is not null order by all")
        assert found == [("east", first), ("north", f"{home}/x.dag"), ("west", second)], relation
    assert rows("data", "select schedd, dag_path from job_delays order by all") == [("east", first), ("west", second)]

    asked = "select machine, exit_code, evidence_path, evidence from dag_diagnoses where node = 'A' order by all"
    assert rows("data", asked) == [
        ("ap1", 1, f"ap1:{home}/a.err", "Error: trouble on east"),
        ("ap2", 2, f"ap2:{home}/a.err", "Error: trouble on west"),
    ]
    words, command = one(
        "data", "select rerun_words, rerun_command from internal.dag_reruns where dag_path = ?", second
    )
    assert (words, command) == ("run on ap2", f"cd {home} && condor_submit_dag -update_submit x.dag")

    with open_read_only(tmp_path / "data") as db:
        for dag, schedds in ((second, ["west"]), (f"ap1:{home}", ["east"]), (str(home), ["east", "north", "west"])):
            narrow(db, dag=dag)
            assert one(db, "select list(schedd order by schedd) from queue") == schedds
    for dag, machines in ((second, {"ap2"}), (home / "x.dag", {"ap1", "ap2"}), ("x.dag", {"ap1", "ap2"})):
        assert {row["machine"] for row in cli_json("diagnose", "--data", "data", "--dag", dag)["causes"]} == machines

    before = contents("data")
    repair.rebuild(tmp_path / "data", UTC)
    assert contents("data") == before


def test_a_dag_counts_as_read_only_on_its_own_machine(tmp_path):
    home = tmp_path / "home"
    lakes = [
        harvest(tmp_path, "ap1", failed_dag("east", 1)),
        harvest(tmp_path, "ap2", {"history": finished(1, 0, "west")}),
    ]
    ingest("data", write(tmp_path / "ads", ads(home, "east") | ads(home, "west", 5)), *lakes)
    how_many, detail = one("data", "select how_many, detail from internal.unread_dags_alarm")
    assert how_many == 1 and "on west" in detail


@pytest.mark.slow
def test_the_centre_has_the_samples_rows_but_for_the_machines_name(tmp_path, sample_data):
    settings = tmp_path / "ap.toml"
    settings.write_text(f'timezone = "UTC"\nyear = 2026\nmachine = "far"\n[[source]]\npath = "{SAMPLE}"\n')
    cli("ingest", "--no-load", "--config", settings, "--data", "far")
    cli("ingest", "far/lake", "--timezone", "UTC", "--data", "data")
    relations = [*DATA_RELATIONS, "dag_executions", "job_diagnoses", "queue", "transfers", "failure_signatures"]
    ours, theirs = contents(sample_data, relations, rounded=True), contents("data", relations, rounded=True)

    def plain(row):
        return re.sub(r"far:(?=/)| on far|, 'machine': (far|NULL)(?=\}$)|[\\']", "", row)

    for name in relations:
        assert sorted(map(plain, theirs[name])) == sorted(map(plain, ours[name])), name
    for name in ("dag_runs", "jobs", "queue", "job_attempts", "dag_diagnoses"):
        assert one("data", f"select bool_and(dag_path like 'far:/%') from {name}"), name


def _log(schedd, machine):
    return {"schedd": schedd, "node": "A", "log_path": f"{machine}/x.dag.nodes.log"}


def _file(stream, machine, form="events"):
    return {"stream": stream, "path": f"{machine}:/file", "form": form}


_JOB = {"schedd": "east.example", "stream": 1, "cluster_id": 7, "node": "A", "dag_path": "/x", "submitted_at": at(0)}
_ATTEMPT = {"cluster_id": 7, "node": "A", "started_at": at(0)}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"streams": [_file(2, "east")]}, [("east", ["east"])]),
        ({"streams": [_file(2, "eas")]}, []),
        ({"streams": [_file(1, "a", "history")]}, [("a", ["a"])]),
        ({"streams": [_file(2, "east")], "timelines": [_log("east.example", "")]}, []),
        ({"streams": [_file(2, "east")], "timelines": [_log("east.example", own) for own in ("", "east:", "z:")]},
         [("east", ["", "east", "z"])]),
        ({"dagman_attempts": [_ATTEMPT | {"dag_path": "a:/x"}]}, [("a", ["a"])]),
        ({"dagman_attempts": [_ATTEMPT | {"dag_path": own} for own in ("a:/x", "b:/x")]}, []),
    ],
)  # fmt: skip
def test_which_machine_a_schedd_is_on(given, expected):
    assert rows_of("machines_of_schedds", "machine, readers", job_records=[_JOB], **given) == expected


def test_a_job_is_of_a_dag_that_only_another_machine_of_its_file_system_has_read():
    execution = {"dag_path": "/x.dag", "execution_key": "e"}
    assert rows_of(
        "distant_node_logs",
        schedd_machines=[{"schedd": "east", "machine": "ap1", "readers": ["", "ap1"]}],
        dagman_executions=[execution | {"node_log": "/./x.dag.nodes.log"}],
        dagman_attempts=[execution | {"cluster_id": 7}],
    ) == [("ap1:/x.dag", 7, "/x.dag")]


@pytest.mark.parametrize(("event_log", "dag"), [("/EventLog", "/x"), ("ap1:/EventLog", "ap1:/x"), ("ap2:/Log", None)])
def test_a_job_that_is_only_in_an_event_log_is_of_a_dag_on_that_logs_machine(event_log, dag):
    job = {"job_key": 1, "node": "A", "cluster_id": 7}
    assert rows_of(
        "node_places",
        "dag_path",
        node_jobs_to_place=[{"job_key": 1}],
        timelines=[job],
        event_copies=[job | {"stream": 1}],
        streams=[{"stream": 1, "log_key": 0, "path": event_log}],
        dagman_attempts=[_ATTEMPT | {"dag_path": path} for path in ("/x", "ap1:/x")],
    ) == [dag]
