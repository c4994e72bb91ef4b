"""DAGs broken on purpose, run by the real DAGMan. What each should give follows from how it was broken."""

import os
import re
import signal
from dataclasses import dataclass, field, replace

import pytest

from tests.helpers import cli_json, wait_until

pytestmark = [pytest.mark.live, pytest.mark.xdist_group("dags")]


def job(*more, program="run.sh", queue="queue"):
    lines = [f"executable = {program}", "arguments = $(code:0) $(JOB)", "request_memory = 32", "request_disk = 1024"]
    return "\n".join([*lines, "output = $(JOB).out", "error = $(JOB).err", *more, queue, ""])


COMMON = {
    "s": job(),
    "slow": job(program="slow.sh"),
    "run.sh": '#!/bin/sh\n[ "$1" = 0 ] || echo "$2 gives up with $1" >&2\nexit $1\n',
    "slow.sh": "#!/bin/sh\nsleep 600\n",
    "exit.sh": '#!/bin/sh\necho "script says $1"\nexit $1\n',
    "die.sh": "#!/bin/sh\nkill -9 $$\n",
}


def failing(node, code):
    return f'JOB {node} s\nVARS {node} code="{code}"\n'


THEN_Z = "JOB Z s\nPARENT A CHILD Z\n"


@dataclass(frozen=True)
class Case:
    dag: str
    causes: list  # node, cause, exit code, signal, attempts, blocked nodes, and words of the evidence
    status: str = "failed"
    files: dict = field(default_factory=dict)
    submit: tuple = ("x.dag",)
    ready: str = "EXITING WITH STATUS"


CASES = {
    "pre_script_dies": Case(
        "JOB A s\nSCRIPT PRE A die.sh\n" + THEN_Z, [("A", "pre_script", None, 9, 1, 1, "signal 9")]
    ),
    "post_script_dies": Case("JOB A s\nSCRIPT POST A die.sh\n", [("A", "post_script", None, 9, 1, 0, "signal 9")]),
    "job_and_post_fail": Case(
        failing("A", 3) + "SCRIPT POST A exit.sh 5\n", [("A", "job_exit", 3, None, 1, 0, "A gives up")]
    ),
    "noop_with_post": Case(
        "JOB A s NOOP\nSCRIPT DEBUG said ALL POST A exit.sh 6\nRETRY A 1\n" + THEN_Z,
        [("A", "post_script", 6, None, 2, 1, "script says 6")],
    ),
    "nested_subdags": Case(
        "SUBDAG EXTERNAL A mid.dag DIR m\n" + THEN_Z,
        [("A", "subdag", 1, None, 1, 1, "deep gives up with 8")],
        files={
            "m/mid.dag": "SUBDAG EXTERNAL M low.wf\n",
            "m/low.wf": failing("deep", 8),
            "m/s": COMMON["s"],
            "m/run.sh": COMMON["run.sh"],
        },
    ),
    "subdag_is_invalid": Case(
        "SUBDAG EXTERNAL A bad.dag\n",
        [("A", "subdag", 1, None, 1, 0, "bad.dag (line 1)")],
        files={"bad.dag": "JOBB q s\n"},
    ),
    "include_vars_and_initialdir": Case(
        "INCLUDE part\n",
        [("A", "job_exit", 2, None, 2, 0, "A gives up")],
        files={
            "part": 'JOB A t\nVARS A code="2" tag="blue"\nRETRY A 1\n',
            "t": job("initialdir = w", "error = $(tag).$(RETRY).e"),
            "w/keep": "",
        },
    ),
    "only_stdout": Case(
        'JOB A t\nVARS A code="7"\n',
        [("A", "job_exit", 7, None, 1, 0, "script says 7")],
        files={"t": job(program="exit.sh")},
    ),
    "queue_items": Case(
        "JOB A t\n",
        [("A", "job_exit", 4, None, 1, 0, "A gives up with 4")],
        files={"t": job("error = $(code).e", queue="queue code in (0, 4)")},
    ),
    "no_submit_file": Case(
        "CONFIG c\nJOB A absent.sub\n" + THEN_Z,
        [("A", "submit_failed", None, None, 1, 1, "absent.sub")],
        files={"c": "DAGMAN_MAX_SUBMIT_ATTEMPTS = 2"},
    ),
    "no_splice_file": Case("SPLICE S absent.dag\n", [(None, "dag_invalid", None, None, 0, 0, "absent.dag")]),
    "retry_unless_exit": Case(
        failing("A", 9) + "RETRY A 5 UNLESS-EXIT 9\n", [("A", "job_exit", 9, None, 1, 0, "A gives up")]
    ),
    "pre_skip": Case(
        "JOB P s\nSCRIPT PRE P exit.sh 3\nPRE_SKIP P 3\n" + failing("A", 1) + "PARENT P CHILD A\n",
        [("A", "job_exit", 1, None, 1, 0, "A gives up")],
    ),
    "two_causes_and_a_service": Case(
        failing("A", 1) + failing("B", 2) + 'SERVICE V s\nVARS V code="5"\n' + THEN_Z,
        [("A", "job_exit", 1, None, 1, 1, "A gives up"), ("B", "job_exit", 2, None, 1, 0, "B gives up")],
    ),
    "abort_from_post_with_final": Case(
        "JOB A s\nSCRIPT POST A exit.sh 4\nABORT-DAG-ON A 4 RETURN 0\nJOB L slow\nFINAL F s\n" + THEN_Z,
        [("A", "post_script", 4, None, 1, 1, "status 4")],
        "aborted",
    ),
    "only_final_fails": Case('JOB A s\nFINAL F s\nVARS F code="2"\n', [("F", "job_exit", 2, None, 1, 0, "F gives up")]),
    "two_dag_files": Case(
        "JOB A s\n",
        [("1.A", "job_exit", 3, None, 1, 1, "gives up with 3")],
        files={"y.dag": failing("A", 3) + THEN_Z},
        submit=("x.dag", "y.dag"),
    ),
    "submitted_from_above": Case(
        "", [("A", "job_exit", 5, None, 1, 0, "A gives up")], files={"d/y.dag": failing("A", 5)}, submit=("d/y.dag",)
    ),
    "quiet_dagman": Case(
        failing("A", 6) + THEN_Z, [("A", "job_exit", 6, None, 1, 1, "")], submit=("-debug", "1", "x.dag")
    ),
    "stuck_on_a_bad_program": Case(
        "JOB A t\n" + THEN_Z,
        [("A", "held", None, None, 1, 1, "Failed to execute")],
        "running",
        {"t": job(program="bad.sh"), "bad.sh": "#!/no/such/shell\n"},
        ready="Hold reason",
    ),
    "node_removed_by_its_user": Case("JOB A slow\n" + THEN_Z, [("A", "removed", None, None, 1, 1, "via condor_rm")]),
    "dagman_crashes_and_recovers": Case(
        failing("A", 3) + "RETRY A 1\nJOB W t\n" + THEN_Z,
        [("A", "job_exit", 3, None, 2, 1, "A gives up")],
        files={"t": job("transfer_input_files = later", "should_transfer_files = yes")},
    ),
}


def said(folder, case):
    first_dag = next(name for name in case.submit if name.endswith(".dag"))
    out = folder / f"{first_dag}.dagman.out"
    return out.read_text() if out.exists() else ""


@pytest.fixture(scope="module")
def folders(pool):
    made = {name: pool.workdir(COMMON | {"x.dag": case.dag} | case.files) for name, case in CASES.items()}
    for name, folder in made.items():
        pool.run("condor_submit_dag", *CASES[name].submit, cwd=folder)

    def awaited(name, pattern):
        return wait_until(lambda: re.search(pattern, said(made[name], CASES[name]), re.DOTALL), f"{name}: {pattern}")

    pool.run("condor_rm", awaited("node_removed_by_its_user", r"ULOG_EXECUTE.*?\((\d+)")[1])
    crashing = "dagman_crashes_and_recovers"
    os.kill(
        int(awaited(crashing, r"PID = (\d+)(?=.*Hold reason).*Retrying node A.*failed with status 3")[1]),
        signal.SIGKILL,
    )
    (made[crashing] / "later").touch()
    pool.run("condor_release", awaited(crashing, r"ULOG_JOB_HELD.*?\((\d+).*done with RECOVERY")[1])
    return made


@pytest.mark.parametrize("name", CASES)
def test_diagnosis(folders, name):
    case, folder = CASES[name], folders[name]
    wait_until(lambda: case.ready in said(folder, case), name)
    if name == "subdag_is_invalid" and not (folder / "bad.dag.dagman.out").exists():
        # A newer condor_submit_dag refuses the file, so the sub-DAG never starts.
        case = replace(case, causes=[("A", "submit_failed", None, None, 1, 0, "bad.dag")])
    answer = cli_json("diagnose", folder)
    run = answer["runs"][0]
    causes = [row for row in answer["causes"] if row["dag_path"] == run["dag_path"]]
    columns = ("node", "cause", "exit_code", "exit_signal", "attempts", "blocked_nodes")
    assert (run["status"], [tuple(map(row.get, columns)) for row in causes]) == (
        case.status,
        [cause[:-1] for cause in case.causes],
    )
    for row, cause in zip(causes, case.causes, strict=True):
        assert cause[-1] in row["evidence"]
