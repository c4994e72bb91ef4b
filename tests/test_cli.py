import csv
import io
import os
import subprocess
import sys

import pytest

from tests import in_process
from tests.helpers import COMMAND, SAMPLE, T0, cli, cli_json, finished, life, one, queued, rows, terminal, write


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "words"),
    [
        (["ingest", "nowhere"], None, 2, "'nowhere' does not exist"),
        (["ingest"], None, 2, "nothing to read"),
        (["ingest", ".", "--timezone", "Chicago"], None, 2, 'unknown time zone "Chicago"; use an IANA name'),
        (["ingest"], 'timezone = "Chicago"', 2, 'condorlake.toml: unknown time zone "Chicago"'),
        (["ingest"], "[alerts]\nmax_start = 1", 2, "unknown setting `max_start`"),
        (["ingest"], 'follow = "yes"', 2, "`follow`"),
        (["ingest"], "[pool", 2, "not TOML"),
        (["ingest"], '[[source]]\npath = "gone"', 1, "gone: No such file"),
        (["ingest", "condorlake.toml"], "follow = false", 1, "not an HTCondor event log"),
        (["ingest", "."], '[columns]\nOwner = { attribute = "User" }', 2, 'column name "Owner" must be'),
        (["nightly", "--config", "absent.toml"], None, 2, "absent.toml: No such file"),
        (["sql", "select 1"], None, 1, "no warehouse here"),
        (["status"], None, 1, "nothing was harvested"),
        (["rebuild"], None, 1, "no lake here"),
        (["diagnose", "."], None, 1, "no DAG run and no job was found"),
        (["summary", ".", "--since", "soon"], None, 2, "not a time"),
        (["gather", "1;2", "--output", "x"], None, 2, "not a job id"),
    ],
)
def test_errors_are_one_line_with_the_contracts_status(tmp_path, arguments, settings, status, words):
    write(tmp_path, {} if settings is None else {"condorlake.toml": settings})
    done = cli(*arguments, status=status)
    assert words in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


@pytest.mark.parametrize(
    ("arguments", "status"), [(["sql", "-"], 0), (["sql", "from nowhere"], 2), (["job", "999.0"], 1), (["--help"], 0)]
)
def test_a_real_process_says_what_a_call_in_this_one_says(sample_data, arguments, status):
    real, called = (
        cli("--data", sample_data, *arguments, status=status, input="select 'é' as x", own_process=own_process)
        for own_process in (True, False)
    )
    assert (real.stdout, real.stderr) == (called.stdout, called.stderr) != ("", "")


@pytest.mark.slow
def test_a_real_process_ingests_in_the_zone_of_its_environment_as_a_call_does(tmp_path):
    write(tmp_path, {"log": life(1)})
    for data, own_process in (("real", True), ("called", False)):
        cli("ingest", "log", "--data", data, env={"TZ": "Asia/Tokyo"}, own_process=own_process)
        assert one(data, "select epoch(min(event_at)) from events") == T0 - 9 * 3600


@pytest.mark.slow
def test_an_unreachable_collector_fails_alone_and_is_partial_beside_a_file(tmp_path):
    pytest.importorskip("htcondor2")
    write(tmp_path, {"pool.conf": "COLLECTOR_HOST = 127.0.0.1:1\nNETWORK_INTERFACE = 127.0.0.1\n", "log": life(1)})
    env = {"CONDOR_CONFIG": str(tmp_path / "pool.conf")}
    said = cli("ingest", "--pool", env=env, status=1).stderr
    assert said.startswith("condorlake: error: collector:") and said.count("\n") == 1
    assert not (tmp_path / "data" / "warehouse.duckdb").exists()
    cli("ingest", "--pool", "log", env=env, status=3)
    assert one("data", "select count(*) from events") == 3
    assert "STALE" in cli("status", status=1).stdout


def test_settings_as_people_save_them_with_paths_relative_to_the_file(tmp_path):
    settings = '\ufefftimezone = "Asia/Tokyo"\r\n\r\n[[source]]\r\npath = "it\'s [here]"\r\n[[source]]\r\npath = "later"\r\noptional = true\r\n'
    write(tmp_path / "etc", {"site.toml": settings, "it's [here]/history": finished(1)})
    cli("--data", "d [1]'", "ingest", "--config", "etc/site.toml")
    assert cli_json("sql", "select ended_at, ad['procid'] as p from jobs, job_ads", "--data", "d [1]'") == [
        {"ended_at": "2026-03-01T21:01:40+09:00", "p": "0"}
    ]


@pytest.mark.slow
def test_status_goes_by_the_last_run_even_when_it_found_nothing(tmp_path):
    write(
        tmp_path,
        {
            "log": life(1),
            "condorlake.toml": '[[source]]\npath = "log"',
            "strict.toml": "[alerts]\nstale_hours = 0.00001",
        },
    )
    cli("ingest")
    assert "(unchanged)" in cli("ingest").stdout
    assert [run["run"] for run in cli_json("status")["runs"]] == [2, 1]
    assert "log: stale" in cli("status", "--config", "strict.toml", status=1).stderr
    write(tmp_path, {"log": life(2)})
    cli("ingest")
    assert "gap " in cli("status").stdout


@pytest.mark.parametrize(
    "query",
    [
        "delete from source_files",
        "copy jobs to 'data/warehouse.duckdb'",
        "select 1; detach warehouse",
        "install httpfs",
        "create table t as select 1",
        "set profiling_output = 'x'",
        "explain analyze copy jobs to 'x'",
    ],
)
def test_sql_cannot_change_anything(sample_data, query):
    done = in_process.run(["sql", query, "--data", str(sample_data)], {})
    assert done.returncode in (1, 2) and ("only reads" in done.stderr or "read-only" in done.stderr)


def test_sql_formats(sample_data):
    query = "set variable schedd = 'ap2@localhost'; select count(*) as n, -1.125 as x, '-a' as t, null as z, [1] as l from queue"
    assert cli_json("sql", query, "--data", sample_data) == [{"n": 5, "x": -1.125, "t": "-a", "z": None, "l": [1]}]
    assert cli_json("sql", "select 1 as a, 2 as a", "--data", sample_data) == [{"a": 1, "a_1": 2}]
    assert cli("sql", query, "--data", sample_data, "--format", "csv").stdout == "n,x,t,z,l\n5,-1.125,'-a,,[1]\n"
    assert cli("sql", "-", "--data", sample_data, input=query).stdout.splitlines()[-1].split() == [
        "5",
        "-1.12",
        "-a",
        "-",
        "1",
    ]


@pytest.mark.parametrize(
    ("report", "words"),
    [
        (["overview"], "Restarted"),
        (["summary"], "Running / pending"),
        (["resources"], "memory_waster"),
        (["diagnose"], "Failures by signature"),
        (["job", "99.0"], "no gain constants"),
        (["status"], "Latest runs"),
    ],
)
@pytest.mark.slow
def test_reports_fit_eighty_plain_columns_and_offer_csv_and_json(sample_data, report, words):
    shown = cli(*report, "--data", sample_data).stdout
    assert words in shown and "\x1b" not in shown and "…" not in shown
    # A command is never broken, so that it can be pasted.
    assert max(len(line) for line in shown.splitlines() if " && condor_submit_dag " not in line) <= 80
    first = next(iter(cli_json(*report, "--data", sample_data).values()))
    as_csv = list(csv.DictReader(io.StringIO(cli(*report, "--data", sample_data, "--format", "csv").stdout)))
    assert len(as_csv) == len(first) > 0 and as_csv[0].keys() == first[0].keys()


def test_reports_are_narrowed(sample_data, truth):
    def counted(report, section, column, *options):
        return sum(row[column] for row in cli_json(report, "--data", sample_data, "--section", section, *options))

    assert counted("overview", "overview", "jobs", "--schedd", "ap2@localhost") == sum(
        truth["schedds"]["ap2@localhost"]["queue"].values()
    )
    assert counted("overview", "overview", "jobs", "--at", "2026-12-24") == 0
    assert counted("summary", "jobmanagers", "replanned", "--dag", SAMPLE / "dags/job_exit") == 2
    assert counted("summary", "jobmanagers", "submitted", "--since", "2026-12-26") == 0
    assert counted("resources", "usage", "jobs", "--owner", "nobody") == 0


def test_reports_on_paths_need_no_warehouse(tmp_path):
    shown = cli("diagnose", SAMPLE / "dags/subdag/outer.dag").stdout
    assert "response matrix is singular" in shown and len(shown.splitlines()) <= 30
    assert cli_json("summary", SAMPLE / "userlogs/plain.log")["totals"][0]["failed"] == 4
    assert "Express" in cli("overview", SAMPLE / "queue/ap2.json").stdout
    assert list(tmp_path.iterdir()) == []


def test_an_ambiguous_job_id_asks_for_the_schedd(sample_data):
    assert "--schedd" in cli("job", "5.0", "--data", sample_data, status=2).stderr
    [job] = cli_json("job", "5.0", "--schedd", "ap1@localhost", "--data", sample_data)["job"]
    story = cli_json("job", job["global_job_id"], "--data", sample_data)
    assert [row["what"] for row in story["timeline"] if row["what"] in ("held", "released")] == ["held", "released"]
    assert [row["outcome"] for row in story["attempts"]] == ["held", "succeeded"]
    assert "not in the warehouse" in cli("job", "999.0", "--data", sample_data, status=1).stderr


@pytest.mark.slow
def test_promoted_columns_and_own_views_survive_and_a_broken_one_stops_nothing(tmp_path):
    write(tmp_path, {"history": finished(1, ProjectName="p1")})
    cli("ingest", "history")
    write(tmp_path, {
        "condorlake.toml": '[columns]\nproject = { attribute = "ProjectName" }\n[warehouse]\nviews = "views"',
        "views/a_top.sql": "-- Mine.\nselect project from by_project;\n",
        "views/by_project.sql": "\ufeffselect project, count(*) as n from jobs group by all\r\n",
        "views/broken.sql": "select nothing from jobs",
        "views/harmful.sql": "select 1; drop view jobs",
        "views/queue.sql": "select * from queue",
    })  # fmt: skip
    assert cli("rebuild").stderr.count("view not created") == 3
    write(tmp_path, {"more": finished(2, ProjectName="p2")})
    cli("ingest", "more")
    assert rows("data", "from a_top order by 1") == [("p1",), ("p2",)]
    assert one("data", "select count(*) from ingest_issues where kind = 'view'") == 3


@pytest.mark.slow
def test_an_own_view_wins_for_the_operator_while_ours_go_on_reading_ours(tmp_path):
    write(tmp_path, {
        "condorlake.toml": '[warehouse]\nviews = "views"',
        "history": finished(1, ExitCode=3),
        "q": queued(2, EnteredCurrentStatus=T0 - 86400),
        "views/about.sql": "select * from jobs",
        "views/idle_jobs.sql": "select 'mine' as whose",
        "views/jobs.sql": "select cluster_id + 100 as mine from internal.jobs",
    })  # fmt: skip
    for path in ("history", "q"):
        assert "view not created" not in cli("ingest", path).stderr
        assert one("data", "select jobs.mine, about.mine, exit_code from jobs, about, failed_jobs") == (101, 101, 3)
    [alarm] = [item for item in cli_json("attention") if item["kind"] == "long_idle"]
    assert alarm["example_jobs"] == ["2.0"] and [row["cluster_id"] for row in cli_json("sql", alarm["query"])] == [2]

    (tmp_path / "views/jobs.sql").unlink()
    cli("ingest", "q")
    assert one("data", "select jobs.cluster_id, about.cluster_id from jobs, about") == (1, 1)


@pytest.mark.slow
def test_progress_shows_on_a_terminal(tmp_path):
    with terminal() as (device, shown):
        environment = os.environ | {"TERM": "xterm"}
        subprocess.run([*COMMAND, "ingest", SAMPLE], stderr=device, env=environment, check=True)
    assert b"Loading the warehouse" in shown


def test_queries_load_neither_prefect_nor_arrow(sample_data):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "sql", "select 1", "--data", sample_data],
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "duckdb" in loaded and not loaded & {"prefect", "pyarrow", "htcondor2"}
