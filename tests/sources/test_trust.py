"""The harvester is privileged, and its input is written by ordinary users."""

import gzip
import os
import resource

import pyarrow.parquet as pq
import pytest

from condorlake.parsers import limits
from tests.helpers import cli, cli_json, dagman_out, event, finished, ingest, life, node_job, one, rows, submit, write

pytestmark = pytest.mark.slow

TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ.c2lnbmF0dXJlSEVSRQ"
CLAIM = "<192.0.2.9:9618>#1700000000#42#[Encryption=YES;]0123456789abcdef0123"


def failed_run(folder, **files):
    texts = {
        "x.dag": "JOB A a.sub",
        "a.sub": "error = err\nqueue",
        "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1)),
    }
    return write(folder, texts | files)


def test_no_secret_reaches_the_lake(tmp_path):
    hidden = {
        "ClaimId": CLAIM,
        "Environment": "A=hunter2",
        "env": "A=hunter2",
        "_condor_privX": "hunter2",
        "TransferKey": "hunter2",
    }
    log = (
        submit(1, 0)
        + event(12, 1, 1, "Job was held.", f"\tbad {TOKEN}")
        + event(28, 1, 2, "Ad", 'Environment = "A=hunter2"')
    )
    log += '<c>\n<a n="EventTypeNumber"><i>28</i></a>\n<a n="Env"><s>A=hunter2</s></a>\n</c>\n'
    folder = failed_run(
        tmp_path / "in",
        **{
            "history": finished(1, Args=f"-t {TOKEN}", **hidden),
            "log": log,
            "x.dag": 'JOB A a.sub\nENV SET A=hunter2\nVARS A environment="A=hunter2"',
            "a.sub": "error = err\nenvironment = A=1 \\\n B=hunter2\nqueue",
            "err": f"lost {CLAIM}",
        },
    )
    ingest("data", folder)
    stored = "".join(
        text for path in tmp_path.glob("data/lake/*/*.parquet") for text in pq.read_table(path)["text"].to_pylist()
    )
    assert "bad ***" in stored and 'Args = "-t ***"' in stored
    assert not [secret for secret in ("hunter2", TOKEN[-12:], CLAIM[-12:]) if secret in stored]
    assert one("data", "select evidence from dag_diagnoses") == "lost <192.0.2.9:9618>#1700000000#42#***"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files to two users")
@pytest.mark.parametrize("how", ["named", "linked", "included", "linked log"])
def test_another_users_file_is_not_read(tmp_path, load, how):
    private = write(tmp_path / "private", {"file": life(7) if how == "linked log" else "JOB PRIVATE words\n"}) / "file"
    folder = failed_run(tmp_path / "run")
    if how.startswith("linked"):
        (folder / "err").symlink_to(private)
    else:
        write(
            folder,
            {"a.sub": f"error = {private}\nqueue"} if how == "named" else {"x.dag": f"JOB A a.sub\nINCLUDE {private}"},
        )
    os.chown(private, 4001, 4001)
    for path in folder.iterdir():
        os.chown(path, 4002, 4002, follow_symlinks=False)
    ingest("data", folder)
    assert not any("PRIVATE" in str(pq.read_table(path)) for path in tmp_path.glob("data/lake/dags/*"))
    assert one("data", "select (select count(*) from events), (select count(*) from dag_nodes)") == (0, 1)
    assert ("is missing" if how == "included" else "cannot be read") in one(
        "data", "select evidence from dag_diagnoses"
    )
    assert "belongs to another user" in one("data", "select max(reason) from ingest_issues")


def test_a_fifo_hangs_nothing(tmp_path):
    folder = failed_run(tmp_path / "run")
    os.mkfifo(folder / "err")
    os.mkfifo(folder / "x.dag.nodes.log")
    assert "not a regular file" in cli("diagnose", folder).stderr


def test_a_jobs_output_cannot_drive_the_terminal_or_a_spreadsheet(tmp_path):
    folder = failed_run(tmp_path / "run", err="=cmd() \x1b]0;title\x07\x1b[31mred [bold]\x9b")
    shown = cli("diagnose", folder).stdout
    assert r"=cmd() \x1b]0;title\x07red [bold]\x9b" in shown
    as_csv = cli("diagnose", folder, "--format", "csv").stdout
    assert ",'=cmd()" in as_csv
    assert not set(shown + as_csv) & set("\x1b\x07\x9b")
    assert cli_json("diagnose", folder)["causes"][0]["evidence"].startswith("=cmd() \x1b]0")


def test_xml_entities_are_never_expanded(load):
    prolog = '<?xml version="1.0"?>\n<!DOCTYPE c [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>\n<classads>\n'
    job = '<c>\n<a n="ClusterId"><i>{}</i></a><a n="ProcId"><i>0</i></a><a n="JobStatus"><i>4</i></a><a n="Owner"><s>{}</s></a>\n</c>\n'
    db = load(dump=prolog + job.format(1, "&b;") + job.format(2, "ann"))
    assert rows(db, "select cluster_id, owner from jobs") == [(2, "ann")]
    assert "undefined entity" in one(db, "select reason from ingest_issues")


def test_limits_refuse_by_name_within_a_cap_on_memory_and_time(tmp_path):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (90, 90))

    folder = failed_run(tmp_path / "in", **{"x.dag": "INCLUDE x.dag"})
    write(folder, {
        "wide": finished(1) + finished(2, Zed="x" * (limits.LINE_BYTES + 1)),
        "huge": finished(3) + finished(4, Zed="x" * 3 * limits.RECORD_BYTES) + finished(5),
        "deep": '[{"ClusterId": 6, "A": ' + "[" * 100_000 + "]" * 100_000 + '},\n{"ClusterId": 7, "ProcId": 0, "JobStatus": 4}]',
        "bomb.gz": gzip.compress(life(8).encode()) + gzip.compress(b"\n" * (64 << 20)) * 80,
        "packed.dagman.out": gzip.compress(b"x" * (64 << 20)) * 4,
        "cut.gz": gzip.compress("".join(map(life, range(100, 9000))).encode())[:-900],
    })  # fmt: skip
    cli("ingest", folder, preexec_fn=capped)
    assert one("data", "select list(cluster_id order by cluster_id) from jobs") == [1, 2, 3, 5, 7]
    reasons = dict(rows("data", "select parse_filename(path), string_agg(reason) from ingest_issues group by 1"))
    for name, words in {
        "wide": "line over the limit",
        "huge": "limit of 16 MiB",
        "deep": "limit of 64",
        "bomb.gz": "limit of 64 MiB",
        "packed.dagman.out": "300 times",
        "x.dag": "32 levels",
        "cut.gz": "not read to its end",
    }.items():
        assert words in reasons[name]
    assert one("data", "select count(*) from job_delays") > 8000


def test_the_data_folder_is_private(tmp_path):
    cli("ingest", write(tmp_path / "in", {"log": life(1)}))
    cli("export")
    assert [path for path in (tmp_path / "data", *tmp_path.glob("data/**/*")) if path.stat().st_mode & 0o077] == []
    assert (tmp_path / "data" / "warehouse.duckdb").stat().st_mode & 0o777 == 0o400
