"""Real files, against what HTCondor's own tools said of them or what was planted in them."""

import json
import shutil
from collections import Counter

import pytest

from tests.databases import database
from tests.helpers import FIXTURES, SAMPLE, contents, dicts, ingest, one, rows

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["sample", "whole"])
def night(request, tmp_path_factory):
    """A recording's folder, and its data folder."""
    if request.param == "sample":
        return SAMPLE, request.getfixturevalue("sample_data")
    folder, data = request.getfixturevalue("shared") / "nights" / "a", tmp_path_factory.mktemp("night")
    ingest(data, folder)
    return folder, data


def test_history_queue_and_event_counts(night, truth):
    folder, data = night
    for schedd, known in truth["schedds"].items():
        assert (
            dict(rows(data, "select status, count(*) from jobs where schedd = ? group by 1", schedd))
            == known["history_by_status"]
        )
        assert (
            dict(rows(data, "select status, count(*) from queue where schedd = ? group by 1", schedd)) == known["queue"]
        )
        held = rows(
            data,
            "select hold_code::varchar, count(*) from queue where schedd = ? and status = 'held' group by 1",
            schedd,
        )
        assert dict(held) == known["held_by_code"]
    records = dict(rows(data, "select path, records from source_files"))
    for name, log in (truth["user_logs"] | truth["event_log"]).items():
        assert records[str(folder / name)] == log["events"], name
    # The global log holds every event, except the two that DAGMan itself writes after a POST script.
    assert one(data, "select count(*) from events") == sum(log["events"] for log in truth["event_log"].values()) + 2
    assert rows(data, "select * from disagreements") == []


def test_each_batch_is_on_its_schedd_with_its_endings(night, truth):
    found = dicts(night[1], "select schedd, cluster_id, exit_code, exit_signal from job_delays")
    for batch in truth["batches"]:
        own = [job for job in found if (job["schedd"], job["cluster_id"]) == (batch["schedd"], batch["cluster"])]
        assert len(own) == batch["jobs"], batch["name"]
        assert Counter(str(job["exit_code"]) for job in own if job["exit_code"] is not None) == batch.get(
            "exit_codes", {}
        )
        assert {job["exit_signal"] for job in own} == {batch.get("signal")}


def test_every_dag_has_exactly_its_causes(night, truth):
    folder, data = night
    runs = {path: rest for path, *rest in rows(data, "select dag_path, status, executions, schedd from dag_runs")}
    assert runs == {
        str(folder / name): [dag["outcome"], dag["runs"], dag["schedd"]] for name, dag in truth["dags"].items()
    }
    found = dicts(data, "from dag_diagnoses")
    for name, dag in truth["dags"].items():
        planted = dag["root_causes"] + dag.get("masked_failures", [])
        own = [row for row in found if row["dag_path"] == str(folder / name)]
        assert [
            (r["node"], r["cause"], r["exit_code"], r["exit_signal"], r["attempts"], r["blocked_nodes"]) for r in own
        ] == [
            (c["node"], c["cause"], c["exit_code"], c["signal"], c["attempts"], len(c["blocked"])) for c in planted
        ], name
        for row, cause in zip(own, planted, strict=True):
            assert cause["evidence"] in row["evidence"], name
            assert row["hold_code"] == cause.get("hold_code")
            assert row["advice"]
        for cause in dag.get("earlier_runs", []):
            query = "select evidence from dag_attempts where dag_path = ? and execution = ? and node = ?"
            assert cause["evidence"] in one(data, query, str(folder / name), cause["run"], cause["node"])


def test_resources(night):
    data = night[1]
    assert rows(data, "select batch from memory_suggestions")[0] == ("memory_waster",)
    gpus = rows(data, "select distinct assigned, round(used, 2) from resource_usage where resource = 'gpus' order by 1")
    assert gpus == [("GPU-aaaa0001", 0.85), ("GPU-aaaa0002", 0)]
    assert (
        one(
            data,
            "select count(*) from resource_usage where resource = 'licenses' and cluster_id = 63 and requested > 0",
        )
        == 6
    )
    assert rows(
        data, "select resource, total from machine_resources where resource in ('gpus', 'licenses') order by 1"
    ) == [("gpus", 2), ("licenses", 4)]
    assert rows(data, "select distinct cluster_id, lacking from idle_jobs") == [(70, "memory")]


def test_attempts_and_the_earlier_queue(shared, truth):
    with database(*(shared / "nights" / "a" / name for name in ("history", "machines", "queue"))) as db:
        db.execute("set variable until = to_timestamp(?)", [truth["captured_at"] - 1])
        for schedd, known in truth["schedds"].items():
            assert (
                one(db, "select count(*) from job_runs where schedd = ? and source = 'epoch'", schedd)
                == known["epoch_records"]
            )
            assert (
                dict(rows(db, "select status, count(*) from queue where schedd = ? group by 1", schedd))
                == known["queue_earlier"]
            )
        assert (
            one(db, "select sum(records) from source_files where path like '%startd_history%'")
            == truth["startd_history_records"]
        )


@pytest.mark.parametrize("name", ["nights/a", "corpus"])
def test_ingesting_again_or_a_copy_changes_nothing(shared, tmp_path, name):
    ingest("data", shared / name)
    before, inode = contents("data"), (tmp_path / "data" / "warehouse.duckdb").stat().st_ino
    assert not ingest("data", shared / name).is_published
    assert (tmp_path / "data" / "warehouse.duckdb").stat().st_ino == inode
    assert ingest("data", shutil.copytree(shared / name, tmp_path / "copy")).batch.runs[0].events == 0
    assert contents("data", ["jobs", "events", "queue_snapshots"]).items() <= before.items()


def test_the_public_corpus(shared):
    folder = shared / "corpus"
    expected = json.loads((folder / "expected.json").read_text())
    with database(folder) as db:
        records = dict(rows(db, "select path, records from source_files"))
        for name, log in expected["userlogs"].items():
            assert records[str(folder / name)] == log["events"] - ('no "..."' in (log["note"] or "")), name
        assert {name: records[str(folder / name)] for name in expected["ads"]} == {
            name: ads["ads"] for name, ads in expected["ads"].items()
        }
        failed = dict(
            rows(db, "select dag_path, list(node order by node) from dag_nodes where status = 'failed' group by 1")
        )
        runs = {
            path: [*rest, failed.get(path, [])]
            for path, *rest in rows(db, "select dag_path, status, executions, exit_status, nodes from dag_runs")
        }
        assert runs == {
            str(folder / name): [
                run["outcome"],
                run["executions"],
                run["exit_status"],
                run["nodes"],
                run["failed_nodes"],
            ]
            for name, run in expected["dagruns"].items()
        }
        quotes = {
            "process_wf_failure": "invalid option -- 'z'",
            "sample_wf_held": "Unable to load image",
            "hierarchical_wf_failure": "Unable to instantiate Transformation Catalog",
            "sample_2_held": "Exec format error",
            "sample_5": "Unrecognized argument: -Condorlog",
            "gw-gaussianity": "splits_clean.txt",
            "bad_submit": "bad_submit2.sub",
            "tmpdir_abort": "is in /tmp",
            "GSBaseline": "OnExitHold",
        }
        for name, quote in quotes.items():
            assert quote in one(
                db, "select string_agg(evidence) from dag_diagnoses where contains(dag_path, ?)", name
            ), name


def case(name):
    return database(FIXTURES / "cases" / name), json.loads((FIXTURES / "cases" / f"{name}.expected.json").read_text())


def test_condor_g():
    opened, expected = case("condor-g")
    with opened as db:
        for view, known in expected.items():
            found = {row["jobmanager"]: row for row in dicts(db, f"from {view}")}
            assert found.keys() == known.keys()
            for name, figures in known.items():
                assert {column: found[name][column] for column in figures} == pytest.approx(figures)


def test_cms_queue():
    opened, expected = case("cms-queue")
    with opened as db:
        assert rows(db, "select state, site, job_type, jobs from overview order by all") == list(
            map(tuple, expected["overview"])
        )
        alerts = rows(
            db,
            "select alert, list(cluster_id || '.' || proc_id order by cluster_id, proc_id) from overview_alerts group by 1",
        )
        assert dict(alerts) == expected["overview_alerts"]


def test_euryale():
    opened, expected = case("euryale")
    with opened as db:
        assert one(db, "select signal from dag_runs") == expected["signal"]
        found = {row["node"]: row for row in dicts(db, "from dag_diagnoses")}
        assert found.keys() == expected["dag_diagnoses"].keys()
        for node, known in expected["dag_diagnoses"].items():
            assert known.pop("evidence") in found[node]["evidence"]
            assert known.items() <= found[node].items()
        first = one(db, "select site, evidence from dag_attempts where node = 'ID000077' and attempt = 1")
        assert first[0] == "gamma" and "Connection refused" in first[1] and "out of site candidates" in first[1]
