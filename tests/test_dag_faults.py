"""The runs of fixtures/faults/dags. Their right values are model-labelled, from how each input was made."""

import shutil

import pytest

from tests.databases import database
from tests.helpers import FIXTURES, contents, dicts, ingest, one, rows

FAULTS = FIXTURES / "faults" / "dags"

# The cause, the remedy, and words of the headline.
DIAGNOSES = {
    "removed-for-wall-time": ("removed", "raise_time", "PeriodicRemove"),
    "held-for-duration": ("held", "raise_time", "allowed execute duration"),
    "held-for-using-too-little": ("held", "lower_memory", "ask for less"),
    "crash-leaves-no-output": ("held", "fix_program", "No module named scipy"),
    "stderr-is-empty": ("job_exit", "fix_program", "status 2"),
    "queue-matching": ("job_exit", "fix_program", "ValueError: bad a.dat"),
    "undefined-macro": ("job_exit", "fix_program", "no such channel"),
    "windows-paths": ("job_exit", "fix_program", "no such channel"),
    "submitted-from-elsewhere": ("job_exit", "fix_program", "cannot access '/nope'"),
    "error-in-stdout": ("job_exit", "fix_program", "FATAL: cannot open input.root"),
    "kickstart-stdout": ("job_exit", "fix_program", "table.csv"),
    "script-not-executable": ("pre_script", "fix_script", "Permission denied"),
    "submit-words": ("submit_failed", "fix_submit", "invalid attribute name"),
    "dagman-crash-loop": ("dagman_crash", "unknown", "Assertion ERROR"),
    "halted": ("halted", "resume", "halted"),
    "two-part-ids": ("job_exit", "fix_program", "no such channel"),
}

ANSWERS = [
    (
        "stderr-is-empty",
        "select evidence like '%fit.err is empty%', advice ilike '%set error%' from dag_diagnoses",
        [(True, False)],
    ),
    ("halted", "select advice like '%w.dag.halt && % condor_submit_dag w.dag' from dag_diagnoses", [(True,)]),
    (
        "vars-quoting",
        "select node, split_part(evidence, ' ', -1) from dag_diagnoses",
        [("A", "one.root"), ("B", "two.root"), ("C", "three.root")],
    ),
    ("tolerated-failure", "select done_nodes, (select count(*) from dag_diagnoses) from dag_runs", [(1, 0)]),
    ("join-nodes", "select nodes, done_nodes, (select count(*) from dag_nodes) from dag_runs", [(6, 3, 6)]),
    ("two-part-ids", "select cluster_id from dag_diagnoses", [(101,)]),
    # From its submit event to its end, each of the two nodes took 64 s.
    ("recovery-times", "select critical_path_seconds from dag_runs", [(128,)]),
    ("year-beside-the-log", "select year(event_at), count(*) from events group by all", [(2019, 4)]),
    (
        "node-log-elsewhere",
        """select distinct dag_path[-13:] from (
            select dag_path, cluster_id from jobs union all select dag_path, cluster_id from known_jobs
            union all select dag_path, cluster_id from job_attempts
        ) where cluster_id = 15""",
        [("nodelog/w.dag",)],
    ),
    (
        "banner-25.11",
        "select split_part(dag_path, '/', -2), status, owner, schedd, dagman_cluster_id from dag_runs order by 1",
        [
            ("good", "succeeded", "alice", "ap.example.org", 200),
            ("held", "running", "alice", "ap.example.org", 100),
            ("killed", "removed", "alice", "ap.example.org", 300),
        ],
    ),
    ("no-known-line", "select parse_filename(path) from ingest_issues", [("w.dag.dagman.out",)]),
]


@pytest.mark.parametrize("name", DIAGNOSES)
def test_diagnosis(name):
    cause, remedy, words = DIAGNOSES[name]
    with database(FAULTS / name) as db:
        [row] = dicts(db, "from dag_diagnoses")
    assert (row["cause"], row["remedy"]) == (cause, remedy)
    assert words in row["headline"] and words in row["evidence"]


@pytest.mark.parametrize(("name", "query", "expected"), ANSWERS, ids=[name for name, *_ in ANSWERS])
def test_answer(name, query, expected):
    with database(FAULTS / name) as db:
        assert rows(db, query) == expected


def test_every_input_has_a_test():
    assert {path.name for path in FAULTS.iterdir()} == DIAGNOSES.keys() | {name for name, *_ in ANSWERS}


def test_two_part_ids_without_the_closing_list(tmp_path):
    out = shutil.copytree(FAULTS / "two-part-ids", tmp_path / "run") / "w.dag.dagman.out"
    out.write_text(out.read_text().partition("03/02/26 10:01:11 ERROR")[0])
    with database(out.parent) as db:
        assert one(db, "select node, cluster_id, headline from dag_diagnoses") == (
            "fit",
            101,
            "ValueError: no such channel",
        )


@pytest.mark.slow
def test_ads_and_runs_give_the_same_in_either_order():
    folder = FAULTS / "node-log-elsewhere"
    ads, run = folder / "history", folder / "nodelog"
    for data, paths in {"a": (ads, run), "b": (run, ads)}.items():
        for path in paths:
            ingest(data, path)
    relations = ["jobs", "dag_runs", "dag_diagnoses", "job_diagnoses"]
    assert contents("a", relations) == contents("b", relations)
