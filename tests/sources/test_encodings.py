"""UTF-16 with a byte-order mark, and single bytes that are not UTF-8."""

import codecs
import json

import pytest

from tests.helpers import T0, contents, dagman_out, finished, ingest, life, node_job, one, queued, rows, write

FILES = {
    "history": finished(1, Cmd="/bin/café 😀") + finished(2),
    "queue": queued(3) + queued(4),
    "saved.json": json.dumps([{"ClusterId": 5, "ProcId": 0, "JobStatus": 4}], indent=2),
    "job.log": life(1) + life(2),
    "x.dag": "JOB A s\nJOB B s\n",
    "s": "error = err\nqueue\n",
    "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1)),
}


def utf16(text, order="le"):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode(f"utf-16-{order}")


@pytest.mark.parametrize("order", ["le", "be"])
def test_every_kind_of_file_is_read_in_utf16(load, order):
    db = load({name: utf16(text, order) for name, text in FILES.items()})
    counts = ", ".join(f"(select count(*) from {name})" for name in ("jobs", "queue", "events", "dag_nodes"))
    assert one(db, f"select {counts}") == (3, 2, 6, 2)
    assert one(db, "select executable from jobs where cluster_id = 1") == "/bin/café 😀"
    assert rows(db, "select reason from ingest_issues") == []


@pytest.mark.slow
def test_a_utf16_file_that_grows_is_counted_once(tmp_path):
    """The files are cut inside records and inside characters, and are longer than one block of the decoder."""
    texts = {"history": "".join(finished(n, Cmd="😀" * 99) for n in range(1, 401)), "log": life(1) + life(2) + life(3)}
    texts["queue"] = "".join(map(queued, range(501, 510)))
    for share in (0.31, 0.62, 1):
        files = {name: utf16(text) for name, text in texts.items()}
        write(tmp_path / "in", {name: own[: int(len(own) * share) | 1] for name, own in files.items()}, T0)
        ingest("data", tmp_path / "in")
    ingest("plain", write(tmp_path / "utf8", texts, T0))
    compared = ["jobs", "events", "queue_snapshots"]
    assert contents("data", compared) == contents("plain", compared)
    assert rows("data", "select records from source_files order by path") == [(400,), (9,), (9,)]
    assert one("data", "select sum(ads) from ingest_runs") < 400 + 2 * 9 + 1
    assert rows("data", "select reason from ingest_issues where resolved_at is null") == []


def test_a_binary_file_that_begins_like_utf16_is_passed_over(load):
    db = load(history=finished(1), noise=codecs.BOM_UTF16_LE + bytes(range(256)) * 9 + b"\xd8")
    assert one(db, "select (select count(*) from jobs), (select count(*) from ingest_issues)") == (1, 0)


def test_a_latin1_byte_in_json_is_kept_as_in_long_output(load):
    saved = b'[{"ClusterId": 1, "ProcId": 0, "JobStatus": 4, "Cmd": "C:\\\\x\\\\\xe9t\xe9"}]'
    log = b'{\n"Cluster": 1, "EventTime": "2026-03-01T12:01:00", "EventTypeNumber": 12, "HoldReason": "caf\xe9"\n}\n'
    db = load(saved=saved, log=log, history=finished(2, Cmd="C:\\x\\\udce9t\udce9"))
    assert rows(db, "select executable from jobs") == [("C:\\x\\\\xe9t\\xe9",)] * 2
    assert one(db, "select message from events") == "caf\\xe9"
