"""Files that are made for one group or owner must name nobody else."""

import re

import pyarrow.parquet as pq
import pytest

from condorlake.warehouse.schema import sql_files
from tests import pool_generator
from tests.conftest import made_once
from tests.helpers import T0, cli, cli_json, dagman_out, life, node_job, one, rows, write
from tests.morning import ran

DAY = 86400
FAULTS = ["black_hole", "failing_site", "failing_workflow", "starved", "unmatchable", "damaged_history"]
# These groups have a DAG that fails, and submit it through one shared account.
SHARING = {"bio": "wanda", "bio.lab": "xavier", "biochem": "yusuf"}


def _dag(number, group, user):
    """Its names all have the user's in them."""
    folder, node, job = f"home/{user}", f"{user}_node", 100 + number
    charged = {"Owner": "portal", "AccountingGroup": f"{group}.{user}", "JobBatchName": f"{user}-run"}
    failures = "".join(ran(job + 10, proc, T0 - 600 - proc, 900, ExitCode=3, **charged) for proc in range(30))
    return {
        f"{folder}/{user}.dag": f"JOB {node} job.sub\nJOB {user}_next job.sub\nPARENT {node} CHILD {user}_next\n",
        f"{folder}/job.sub": "error = job.err\nqueue\n",
        f"{folder}/job.err": f"error: cannot open /data/{user}/input\n",
        f"{folder}/{user}.dag.dagman.out": dagman_out(*node_job(node, job, 1), cluster=90 + number, start=-500),
        f"{folder}/{user}.dag.nodes.log": life(job, start=-490, node=node, code=1),
        f"{folder}/broken.log": life(job + 20, start=-400) + "\x7f\x03 not an event\n" + life(job + 30, start=-300),
        f"{folder}/history": ran(job, 0, T0 - 380, ExitCode=1, DAGNodeName=node, **charged) + failures,
    }


def _three_nights(folder):
    pool, rates = pool_generator.Pool(seed=3, start=T0 - 4 * DAY), "[[rate]]\nfrom = 2026-01-01\ncore_hour = 0.02\n"
    write(folder, {"condorlake.toml": f'timezone = "UTC"\n[[source]]\npath = "in"\n{rates}'})
    for day in range(4):
        places = pool.plant(FAULTS if day == 2 else FAULTS[1:5] if day == 3 else [])
        write(folder / "in", pool.next_day(), modified=pool.now)
        for number, names in enumerate(SHARING.items() if day == 3 else ()):
            write(folder / "in", _dag(number, *names), modified=T0)
        if day:
            cli("ingest", cwd=folder)
    alarm = one(
        folder / "data", "select min(alarm_id) from attention where kind = 'failure_rate' and what like '%site%'"
    )
    cli("silence", alarm, "--for", "7d", "--reason", f"ana, fay and {places['starved']} are on it", cwd=folder)


@pytest.fixture(scope="module")
def pool():
    return made_once("handing-over", _three_nights)


def _texts(pool, output, *who):
    """All that is made for them, by where it is."""
    output.mkdir()
    cli("report", *who, "--output", output / "report.html", cwd=pool)
    cli("export", *who, "--output", output / "export", cwd=pool)
    texts = {}
    for month in ("2026-02", "2026-03"):
        cli("statement", "--month", month, *who, "--output", output / f"{month}.html", cwd=pool)
        texts[month] = cli("statement", "--month", month, *who, "--format", "json", cwd=pool).stdout
    for command in (
        "attention",
        "attention --new",
        "incidents",
        "usage",
        "overview",
        "summary",
        "resources",
        "diagnose",
    ):
        texts[command] = cli(*command.split(), *who, "--format", "json", cwd=pool).stdout
    for path in filter(lambda own: own.is_file(), output.rglob("*")):
        table = pq.read_table(path) if path.suffix == ".parquet" else None
        own = path.read_text() if table is None else f"{table.schema.metadata} {table.to_pylist()}"
        texts[str(path.relative_to(output))] = own
    return texts


def _names(pool, condition):
    """Of the jobs that meet it: owners, users, groups, batches and ids."""
    names = "[owner, acct_user, acct_group, batch_name, global_job_id]"
    jobs = f"select unnest({names}) from (from jobs union all by name from queue_snapshots) where {condition}"
    return {name for (name,) in rows(pool / "data", f"select distinct * from ({jobs})") if name}


def _found(names, text):
    return names & {part for word in re.findall(r"[\w.#-]+", text) for part in (word, *re.split(r"[._-]", word))}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("who", "own"),
    [
        (("--group", "physics"), "acct_group = 'physics'"),
        (("--group", "biology"), "acct_group = 'biology'"),
        (("--group", "bio"), "acct_group in ('bio', 'bio.lab')"),
        (("--group", "biochem"), "acct_group = 'biochem'"),
        (("--owner", "fay"), "owner = 'fay'"),
        (("--owner", "yusuf"), "acct_user = 'yusuf'"),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_no_file_names_anyone_else(pool, tmp_path, who, own):
    ours = _names(pool, own)
    # The programs that several groups run have names that are also plain words.
    others = _names(pool, f"({own}) is not true") - ours - {*pool_generator.PROGRAMS, "condor"}
    texts = _texts(pool, tmp_path / "out", *who)
    leaks = {place: sorted(found)[:5] for place, text in texts.items() if (found := _found(others, text))}
    assert leaks == {}
    for kind in ("report.html", "2026-", "export/jobs/", "export/charges/"):
        assert any(who[1] in _found(ours, texts[place]) for place in texts if place.startswith(kind)), kind
    assert "whole pool</td>" not in texts["report.html"]
    exported = one(pool / "data", f"select count(*) from '{tmp_path}/out/export/jobs/*.parquet'")
    assert exported == one(pool / "data", f"select count(*) from jobs where {own}")


@pytest.mark.slow
def test_the_search_finds_the_names_in_the_pools_own_files(pool, tmp_path):
    texts = _texts(pool, tmp_path / "out")
    for place in ("report.html", "attention", "export/incidents/all.parquet", "export/dag_diagnoses/all.parquet"):
        assert _found({"portal", "yusuf"}, texts[place]), place


@pytest.mark.slow
def test_a_group_gets_its_own_dags_events_incidents_and_shares(pool, tmp_path):
    causes = cli_json("diagnose", "--group", "bio", cwd=pool)["causes"]
    assert sorted(row["node"] for row in causes) == ["wanda_node", "xavier_node"]
    for group in ("bio", "physics"):
        cli("export", "--group", group, "--output", tmp_path / group, cwd=pool)

    def exported(group, table, column):
        return {own for (own,) in rows(pool / "data", f"select {column} from '{tmp_path}/{group}/{table}/*.parquet'")}

    assert exported("bio", "events", "cluster_id") == {100, 101}
    assert exported("bio", "dag_edges", "parent") == {"wanda_node", "xavier_node"}
    assert {"starved", "unmatchable", "failure_rate"} <= exported("physics", "incidents", "kind")
    users = {f"physics.{user}@example.org" for user in pool_generator.GROUPS["physics"]}
    assert exported("physics", "fair_share", "name") == {"physics", *users}


def test_a_dag_with_another_groups_sub_dag_is_shown_to_neither(load):
    top = {
        "top.dag": "JOB mine job.sub\nSUBDAG EXTERNAL inner home/yusuf/yusuf.dag\n",
        "top.dag.dagman.out": dagman_out(*node_job("mine", 7), *node_job("inner", 90, 1), cluster=5, start=-600),
        "top.dag.nodes.log": life(7, start=-590, node="mine") + life(90, start=-510, node="inner", code=1),
        "history": ran(7, 0, T0 - 480, AccountingGroup="bio.wanda"),
    }
    db = load(top | _dag(0, "biochem", "yusuf"))
    shown = "select parse_filename(dag_path) from dag_diagnoses order by 1"
    assert rows(db, shown) == [("top.dag",), ("yusuf.dag",)]
    assert rows(db, f"set variable acct_group = 'bio'; {shown}") == []
    assert rows(db, f"set variable acct_group = 'biochem'; {shown}") == [("yusuf.dag",)]


def test_an_export_for_a_group_never_shares_a_folder(tmp_path):
    cli("ingest", write(tmp_path / "in", {"history": ran(1, 0, T0, AcctGroup="bio")}))
    assert "needs a folder of its own" in cli("export", "--group", "bio", status=2).stderr
    cli("export", "--table", "jobs", "--output", "all")
    for _ in range(2):
        cli("export", "--table", "jobs", "--group", "bio", "--output", "bio")
    for more in (("--group", "bio", "--output", "all"), ("--group", "bio.lab", "--output", "bio"), ("--output", "bio")):
        assert "holds an export with another" in cli("export", "--table", "demand", *more, status=2).stderr
    refused = cli("export", "--table", "source_files", "--group", "bio", "--output", "bio", status=2)
    assert "cannot be exported for one group" in refused.stderr


def test_only_the_harvests_own_tables_are_kept_from_a_group():
    kept = {file.name for file in sql_files.with_key("export") if "handed over" not in file.header}
    assert kept == {"ingest_issues", "ingest_runs", "source_files"}
