import pytest

from condorlake.parsers import limits
from condorlake.parsers.dags import evidence, language, submit_file
from tests.helpers import T0, dagman_out, node_job, one, rows

SUBMIT = "output = $(JOB).out\nerror = $(JOB).err\nqueue\n"
CAUSES = "select node, cause, exit_code, attempts, blocked_nodes from dag_diagnoses order by node"


def edges(files):
    dag = language.parse(["main"], None, files.get)
    return {(parent, child) for link in dag.links for parent in link.parents for child in link.children}


def test_splices_stand_for_their_roots_and_leaves():
    files = {
        "main": "Job A a\nsplice S inner DIR d\njob Z z\nParent A Child S\nPARENT S \\\n CHILD Z\n",
        "d/inner": "JOB x x\nSPLICE T leaf\nPARENT x CHILD T\n",
        "d/leaf": "INCLUDE more\nJOB p p",
        "d/more": "# JOB no no\nJOB q q",
    }
    assert edges(files) == {("A", "S+x"), ("S+x", "S+T+p"), ("S+x", "S+T+q"), ("S+T+p", "Z"), ("S+T+q", "Z")}


def test_pins_connect_splices():
    files = {
        "main": "SPLICE A a\nSPLICE B b\nCONNECT A B",
        "a": "JOB x s\nJOB y s\nPIN_OUT y 1",
        "b": "JOB z s\nPIN_IN z 1",
    }
    assert edges(files) == {("A+y", "B+z")}


def test_inline_descriptions_vars_and_flags():
    text = """SUBMIT-DESCRIPTION d @=end\n error = $(who).err\n@end\nJOB A d DIR "my dir" NOOP\nJOB B {\n error = b\n} DONE
    FINAL F f.sub\nVARS ALL_NODES PREPEND who="x \\"y\\""\nRETRY A 2 UNLESS-EXIT 3\nSCRIPT DEFER 4 9 DEBUG log ALL POST A p"""
    a, b, final = language.parse(["main"], None, {"main": text}.get).nodes.values()
    assert (a.description, a.directory, a.is_noop, a.retries, a.scripts) == (
        "error = $(who).err",
        "my dir",
        True,
        2,
        {"post": "log"},
    )
    assert (b.description, b.is_done, b.variables, final.kind, final.variables) == (
        "error = b",
        True,
        {"who": 'x "y"'},
        "final",
        {},
    )


@pytest.mark.parametrize("text", ["INCLUDE main", "SPLICE a main\nSPLICE b main"])
def test_a_dag_that_includes_itself_meets_the_limit(text):
    with pytest.raises(limits.LimitError, match="limit of 32 levels"):
        language.parse(["main"], None, {"main": text}.get)


def test_macros():
    macros = {"a": "$(b)", "b": "x/y.dat", "process": "7", "loop": "$(loop)$(loop)"}
    assert submit_file.expand("$(A).$INT(Process,%03d).$(none:z).$Fn(a)", macros) == "x/y.dat.007.z.y"
    assert submit_file.expand("$(unknown)", macros) is None
    assert submit_file.expand("$(loop)", macros) is None


def test_the_excerpt_keeps_an_early_error_and_its_size():
    found = evidence.excerpt("ERROR: disk full\n" + "cleaning\n" * 500 + "x" * 9000)
    assert found.headline == "ERROR: disk full"
    assert found.quote.startswith("ERROR: disk full\n[...]\ncleaning")
    assert len(found.quote) <= limits.EVIDENCE_CHARS


@pytest.mark.parametrize(
    "text",
    [
        'Traceback (most recent call last):\n  File "a.py", line 1\n    fail()\n>fit.Diverged: chi2\ncleanup failed',
        ">FATAL: no geometry\nWARNING: cannot set locale\nFinished with 0 errors",
        ">tar: in.tgz: Cannot open\nusing the default settings\nlog is in /tmp/error.log",
        '>Exception in thread "main" java.io.IOException: closed\n\tat a.ErrorHandler.fail(A.java:3)',
        "12:00 [FATAL ERROR]\n>no catalog was given\n12:00 [INFO] finished",
        "error: retrying\n>Unable to stage in at pre.pl line 3.",
        "step 1\n>step 2\nDeprecationWarning: this may fail",
    ],
)
def test_the_headline_is_the_line_marked_here(text):
    assert evidence.excerpt(text.replace(">", "")).headline == text.partition(">")[2].partition("\n")[0]


def test_kickstart_is_salvaged_and_nothing_in_it_is_expanded():
    cut_off = """<!DOCTYPE i [<!ENTITY x SYSTEM "file:///etc/hostname">]><invocation duration="2.5" resource="alpha">
    <mainjob duration="2"><status raw="7680"><regular exitcode="30"/></status></mainjob>
    <statcall error="0" id="stderr"><data>a &lt; b &x; no header"""
    assert evidence.kickstart(cut_off) == evidence.Evidence(
        "a < b &x; no header", "a < b &x; no header", "alpha", 2.5, 30, weight=evidence.PLAIN
    )
    record = "- invocation: True\n  duration: {}\n  mainjob:\n    status:\n      {}\n  files:\n    stderr:\n      data: |\n        {}\n"
    two = record.format(1.5, "regular_exitcode: 0", "fine") + record.format(
        2, "signalled_signal: 11", "!!python/object:os.x"
    )
    assert evidence.kickstart(two) == evidence.Evidence(
        "!!python/object:os.x", "!!python/object:os.x", None, 3.5, None, 11, evidence.PLAIN
    )


@pytest.mark.parametrize(
    ("stamp", "started"),
    [("03/01/26 12:00:00 (D_ALWAYS) ", T0), ("3/1 12:00:00 ", T0), (f"({T0}) ", T0), ("2026-03-01T12:00:00.123 ", T0),
     ("Sun Mar  1 12:00:00 2026 ", T0), ("01.Mar.2026-12h00 ", None), ("", None)],
)  # fmt: skip
@pytest.mark.slow
def test_any_stamp_and_only_a_dagman_out(load, stamp, started):
    lines = [line[18:] for line in dagman_out("Dag contains 2 total jobs", *node_job("A", 1, 4)).splitlines()]
    db = load({"x.dagman.out": "".join(f"{stamp}{line}\r\n" for line in lines)}, modified=T0 + 99)
    assert one(db, "select status, nodes, epoch(started_at) from dag_runs") == ("failed", 2, started)
    assert rows(db, CAUSES) == [("A", "job_exit", 4, 1, None)]
    assert (
        one(db, "select evidence from dag_diagnoses") == "Job failed with status 4. The files hold none of its output."
    )


def test_causes_are_ordered_by_what_they_block(load):
    dag = (
        "".join(f"JOB {n} s\n" for n in "ABCDEW")
        + "PARENT A B CHILD C\nPARENT B CHILD D\nPARENT C D CHILD E\nWEAK PARENT A CHILD W"
    )
    out = dagman_out(*node_job("A", 1, 1), *node_job("B", 2, 2))
    db = load({"x": dag, "x.dagman.out": out, "s": SUBMIT, "A.err": "", "A.out": "said on stdout\n", "B.err": "oops\n"})
    assert rows(db, "select node, blocked_nodes, evidence from dag_diagnoses") == [
        ("B", 3, "oops"),
        ("A", 2, "said on stdout"),
    ]
    assert one(
        db,
        "select count(*) filter (where status = 'blocked'), count(*) filter (where status = 'waiting') from dag_nodes",
    ) == (3, 1)
    assert one(db, "select count(*), count(*) filter (where is_weak) from dag_edges") == (6, 1)


def test_critical_path_and_time_lost_to_retries(load):
    lines = [
        *node_job("A", 1),
        *node_job("B", 2, 1),
        "Retrying node B (retry #1 of 1)...",
        *node_job("B", 3),
        *node_job("C", 4),
    ]
    db = load({"x": "JOB A s\nJOB B s\nJOB C s\nPARENT A B CHILD C", "x.dagman.out": dagman_out(*lines, status=0)})
    assert rows(db, "select step, node, node_seconds from dag_critical_path order by 1") == [(1, "B", 60), (2, "C", 20)]
    assert one(db, "select status, critical_path_seconds, retry_seconds from dag_runs") == ("succeeded", 80, 40)
    assert rows(db, CAUSES) == []


def test_an_old_rescue_dag_is_a_later_execution(load):
    files = {
        "x.dag": "JOB A s\nJOB B s\nPARENT A CHILD B",
        "x.dag.rescue": "JOB A s DONE\nJOB B s\nPARENT A CHILD B",
        "x.dag.dagman.out": dagman_out("Job A completed successfully.", "Job B failed with status 2."),
        "x.dag.rescue.dagman.out": dagman_out(
            "Parsing x.dag.rescue ...", "Job B failed with status 3.", cluster=10, start=999
        ),
    }
    db = load(files)
    assert one(db, "select parse_filename(dag_path), executions, done_nodes from dag_runs") == ("x.dag", 2, 1)
    assert rows(db, CAUSES) == [("B", "job_exit", 3, 1, 0)]


def test_a_second_dagman_that_found_the_lock_is_no_execution(load):
    twin = dagman_out("Aborting because it looks like another instance of DAGMan is already running", cluster=10)
    db = load({"x.dagman.out": dagman_out(*node_job("A", 1), status=None) + twin})
    assert one(db, "select status, executions, dagman_cluster_id from dag_runs") == ("running", 1, 9)


def test_where_the_files_do_not_say_it_says_so(load):
    db = load({"x.dagman.out": dagman_out()})
    assert one(db, "select node, cause, evidence from dag_diagnoses") == (
        None,
        "dag_invalid",
        "DAGMan ended with status 1; the files do not say why.",
    )


def test_one_broken_server_is_one_signature(load):
    files = {}
    for n in range(4):
        message = f"cannot open root://se.example.org//store/run{n}/f{n}.root: error {n}" if n else "out of memory"
        files |= {
            f"{n}/x": "JOB A s",
            f"{n}/s": SUBMIT,
            f"{n}/A.err": message,
            f"{n}/x.dagman.out": dagman_out(*node_job("A", n + 1, 1), start=100 * n),
        }
    assert rows(
        load(files),
        "select signature, failures, dags, epoch(last_seen_at) - epoch(first_seen_at) from failure_signatures order by 1",
    ) == [
        ("cannot open root://se.example.org/<path>: error #", 3, 3, 200),
        ("out of memory", 1, 1, 0),
    ]


@pytest.mark.parametrize(
    ("variables", "description", "setting"),
    [
        ("", "error = wrong\nqueue\nerror = right\nqueue 2\nerror = wrong\nqueue", "True"),
        ("", "error = $(n)\nqueue n in (wrong)\nqueue n from list", "True"),
        ("", "error = wrong\ninclude : more\nqueue 2\nerror = wrong", "True"),
        ("", "n = ri\nn = $(N)ght\nerror = $(n)\nqueue 2", "True"),
        ("", "n = 2\nerror = right$(none)\nqueue $(n)", "True"),
        (
            "",
            "if defined n\nerror = wrong\nelif version > 8.0.1\nerror = right\nelse\nerror = wrong\nendif\nqueue 2",
            "True",
        ),
        ("VARS A n=yes", "if ! $(n)\nif true\nerror = wrong\nendif\nelse\nerror = right\nendif\nqueue 2", "True"),
        ("", "error = $(n)\nqueue n in [1:] (a wrong right)", "True"),
        ("", "error = $(f)\nqueue f matching files more r?ght wrong", "True"),
        ("", "error = $(b)\nqueue a, b from (\n 1 wrong\n 2, right\n)", "True"),
        ('VARS A n="right"', "n = wrong\nerror = $(n)\nqueue 2", "True"),
        ('VARS A n="wrong"', "n = right\nerror = $(n)\nqueue 2", "False"),
        ('VARS A error="right"', "error = $(error)\nqueue 2", "False"),
        ('VARS A APPEND n="right"', "n = wrong\nerror = $(n)\nqueue 2", "False"),
        ('VARS A PREPEND n="wrong"', "n = right\nerror = $(n)\nqueue 2", "True"),
    ],
)
@pytest.mark.slow
def test_the_error_file_is_the_one_that_condor_submit_would_name(load, variables, description, setting):
    lines = [
        "** $CondorVersion: 24.0.6 $",
        f"DAGMAN_DEFAULT_APPEND_VARS setting: {setting}",
        "Node A job proc (1.1.0) failed with status 1.",
    ]
    files = {"x.dag": f"JOB A s\n{variables}", "s": description, "x.dag.dagman.out": dagman_out(*lines)}
    db = load(files, right="right", wrong="wrong", list="right\n", more="include : more\nerror = right")
    assert one(db, "select evidence from dag_diagnoses") == "right"


def test_an_error_file_that_nodes_share_is_quoted_with_a_caveat(load):
    out = dagman_out(*node_job("A", 1, 1), *node_job("B", 2))
    db = load({"x.dag": "JOB A s\nJOB B s", "x.dag.dagman.out": out}, s="error = err\nqueue", err="all is well")
    caveat, words = one(db, "select evidence from dag_diagnoses").split("\n")
    assert ("Other nodes" in caveat, words) == (True, "all is well")
