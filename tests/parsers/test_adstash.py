"""What users of condor_adstash have gives the rows that the same jobs give from HTCondor's own files."""

import gzip
import json
import re
from io import BytesIO

import pytest

from condorlake.parsers import limits
from condorlake.parsers.formats import FORMATS
from condorlake.parsers.masks import Masks
from condorlake.sources import chunks
from tests.helpers import SAMPLE, T0, Raw, ad, contents, epoch, finished, ingest, one, rows, slot, write

classad2 = pytest.importorskip("classad2")

HISTORY = "".join(file.read_text() for file in sorted(SAMPLE.glob("history/*/history*")))
# Some of the attributes that adstash has a type for. It prints every other value as a string.
KNOWN = """GlobalJobId Owner Cmd JobBatchName LastRemoteHost RemoteHost MyType ClusterId ProcId JobStatus JobUniverse
    QDate CompletionDate EnteredCurrentStatus ExitCode ExitBySignal RequestCpus RequestMemory RequestGpus RequestDisk
    MemoryUsage MemoryProvisioned ResidentSetSize ResidentSetSize_RAW NumShadowStarts ToE TransferInputStats
    TransferOutputStats ImageSize"""
SPELLING = {name.lower(): name for name in KNOWN.split()}


def document(text, source="schedd_history", is_flat=False):
    """Follows adstash's convert.py, or with `is_flat` its later converters."""
    parsed = classad2.parseOne(text.rpartition("***")[0], classad2.ParserType.Old)
    found = {"RecordTime": T0, "@timestamp": T0, "ScheddName": parsed["GlobalJobId"].partition("#")[0]}
    found |= {"StartdSlot": "slot1", "StartdName": "UNKNOWN", "Status": "Completed", "Universe": "Vanilla"}
    for written in parsed:
        name, value = SPELLING.get(written.lower(), written.lower()), parsed.eval(written)
        if isinstance(value, classad2.Value):
            found[f"{name}_EXPR"] = str(parsed.get(written))
        elif isinstance(value, classad2.ClassAd):
            found |= {f"{name}.{key}": str(own) for key, own in value.items()} if is_flat else {name: dict(value)}
        elif not (name.endswith("Date") and value == 0):
            found[name] = str(value) if name.islower() else value
    return found | ({"metadata": {"condor_adstash_source": source}} if source else {})


def documents(text, **how):
    return [document(record, **how) for record in re.findall(r"(?ms).*?^\*\*\* [^\n]*\n", text)]


def hit(source):
    return {"_index": "htcondor-000001", "_id": source["GlobalJobId"], "_score": None, "_source": source, "sort": [1]}


def answer(sources, **more):
    hits = {"total": {"value": 9, "relation": "eq"}, "max_score": None, "hits": list(map(hit, sources))}
    return {"_scroll_id": "FGluY2x1", "took": 3, "timed_out": False, "_shards": {"total": 1}, "hits": hits} | more


def lines(objects):
    return "".join(json.dumps(own) + "\n" for own in objects)


def pages(sources):
    return [answer(sources[:2]), answer(sources[2:]), answer([], aggregations={})]


BUCKETS = {"by_owner": {"buckets": [{"key": "ann", "doc_count": 5}]}}
LAYOUTS = {
    "answer": lambda own: json.dumps(answer(own, aggregations=BUCKETS), indent=2, separators=(",", " : ")),
    "answer with sorted keys": lambda own: json.dumps(answer(own, aggregations=BUCKETS), sort_keys=True),
    "pages run together": lambda own: "".join(json.dumps(page, separators=(",", ":")) for page in pages(own)),
    "array of pages": lambda own: json.dumps(pages(own)),
    "multi-search": lambda own: json.dumps({"took": 1, "responses": pages(own)}),
    "elasticdump": lambda own: lines(map(hit, own)),
    "array of hits": lambda own: json.dumps(list(map(hit, own)), indent=1),
    "bulk": lambda own: lines(line for one in own for line in ({"index": {"_id": one["GlobalJobId"]}}, one)),
    "jsonfile": lambda own: json.dumps([one | {"_id": "x"} for one in own], indent=2, sort_keys=True),
    "older jsonfile": lambda own: "".join(json.dumps(one, indent=2, sort_keys=True) for one in own),
    "sources": lines,
}
FIVE = "".join(finished(cluster, Cmd='/bin/{"hits": {"a": 1}') for cluster in range(1, 6))


def test_every_layout_gives_each_of_its_jobs_and_no_issue(load):
    db = load({
        f"{name}.json": layout(documents(FIVE.replace("ap1#", f"{name}#"))) for name, layout in LAYOUTS.items()
    })  # fmt: skip
    found = rows(db, "select schedd, list(cluster_id order by cluster_id) from jobs group by all")
    assert dict(found) == {name: [1, 2, 3, 4, 5] for name in LAYOUTS}
    assert rows(db, "select path, reason from ingest_issues") == []
    assert one(db, "select sum(records) from source_files") == 5 * len(LAYOUTS)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_may_be_larger_than_a_record_and_a_block_may_end_anywhere(monkeypatch, layout):
    data, form = LAYOUTS[layout](documents(FIVE)).encode(), FORMATS["json"]
    monkeypatch.setattr(limits, "RECORD_BYTES", 1800)
    assert len(data) > limits.RECORD_BYTES
    for size in range(7, 400, 13):
        monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
        found = list(chunks.read_chunks(BytesIO(data).read, form, 0, None))
        cut = [form.split(chunk.data, Masks()) for chunk in found if not chunk.is_unfinished]
        assert re.findall(r"ClusterId = (\d)", "".join(map(str, (own.texts.to_pylist() for own in cut)))) == list(
            "12345"
        )
        assert sum(len(own.texts) for own in cut) == 5 and not any(own.problems for own in cut), size


@pytest.mark.parametrize("is_flat", [False, True])
def test_recorded_jobs_have_the_values_that_their_history_gives(load, is_flat):
    compared = ["jobs", "job_attempts", "resource_usage", "transfers", "usage_daily"]
    db = load({"dump.json.gz": gzip.compress(LAYOUTS["elasticdump"](documents(HISTORY, is_flat=is_flat)).encode())})
    assert one(db, "select count(*) from jobs") == 276
    assert contents(db, compared, rounded=True) == contents(load(history=HISTORY), compared, rounded=True)


@pytest.mark.parametrize("names", [("history", "dump"), ("dump", "history")])
def test_a_job_in_both_is_one_job_with_the_values_of_its_history(tmp_path, names):
    record = finished(1, Cmd="/bin/" + "long" * 99)
    write(tmp_path, {"history": record, "dump": lines([document(record) | {"Cmd": "/bin/longlo..."}])})
    for name in names:
        ingest("data", tmp_path / name)
    assert one("data", "select executable from jobs") == "/bin/" + "long" * 99


def test_attempts_and_transfers_are_not_jobs(load):
    db = load(dump=lines([
        document(epoch(1, 1, 10, 70, EpochWriteDate=T0 + 70), "schedd_job_epoch_history"),
        document(epoch(2, 1, 10, 70), "schedd_job_epoch_history"),
        document(finished(3, JobStatus=2, NumShadowStarts=1, JobCurrentStartDate=T0 + 40), "startd_history"),
        document(finished(4, NumShadowStarts=1, TransferProtocol="osdf"), "schedd_transfer_epoch_history"),
        document(finished(5, JobStatus=2), source=None),
        document(finished(6, ServerTime=T0), source=None),
    ]))  # fmt: skip
    runs = rows(db, "select cluster_id, source, epoch(ended_at - started_at) from job_runs order by 1")
    assert runs == [(1, "epoch", 60), (2, "epoch", None), (3, "startd", 60)]
    assert one(db, "select cluster_id from jobs") == 6 and one(db, "select count(*) from queue_snapshots") == 0
    assert "neither of an ended job" in one(db, "select reason from ingest_issues")


def test_values_are_restored_and_secrets_left_out(load):
    record = finished(1, Rank=Raw("TARGET.Mips * 2"), Nothing=Raw("undefined"), Release="1.10", Events=12, IsGood=True)
    db = load(dump=lines([document(record) | {"Environment_STRING": "A=1", "RequestCpus_STRING": "many"}]))
    text = one(db, "select a::varchar from job_ads a")
    assert all(own in text for own in ("rank=TARGET.Mips * 2", '"1.10"', "events=12", "isgood=true", '"many"')), text
    assert not any(own in text.lower() for own in ("nothing", "environment", "recordtime", "_expr"))


def test_a_request_that_the_job_used_up_is_still_its_request(load):
    record = finished(1, RequestMemory=2048, MemoryProvisioned=2048, MemoryUsage=2048)
    db = load(dump=lines([document(record)]))
    assert one(db, "select request_memory_mb, is_memory_request_derived from jobs") == (2048, False)


def test_a_cut_answer_and_a_hit_without_its_source_are_named(load):
    whole = answer(documents(FIVE))
    del whole["hits"]["hits"][1]["_source"]
    db = load(saved=json.dumps(whole)[:-200])
    assert rows(db, "select cluster_id from jobs order by 1") == [(1,), (3,), (4,)]
    assert rows(db, "select code from ingest_issues order by 1") == [("record_unfinished",), ("record_unreadable",)]


def test_other_answers_and_adstashs_checkpoint_are_passed_over(load):
    counts = answer([], aggregations={"a": {"buckets": [{"key": {"JobStatus": 4}, "doc_count": 1}]}})
    other = answer([])
    other["hits"]["hits"] = [{"_index": "web", "_id": "1", "_source": {"job": {"ClusterId": 1}}}]
    files = {"counts": counts, "other": other, "checkpoint": {"ap1": {"ClusterId": 1, "ProcId": 0}}}
    db = load({name: json.dumps(own) for name, own in files.items()}, history=finished(1))
    assert one(db, "select count(*) from source_files") == 1 and rows(db, "from ingest_issues") == []


def test_a_jobs_id_comes_from_its_global_id_but_a_slot_is_no_job(load):
    ids = ("ap1#7.2#1772366400", "old#1172366400#8.1", "ap#1.5@x#9.0#1772366400")
    claimed = {"GlobalJobId": "ap1#3.0#1772366400", "State": "Claimed"}
    db = load(
        saved="".join(ad(GlobalJobId=own, JobStatus=4) + "\n" for own in ids),
        status=slot("slot1@n1", **claimed) + ad(Name="slot1@n2", Machine="n2", **claimed) + "\n",
        both=finished(5, GlobalJobId="ap1#6.0#1772366400"),
    )
    assert rows(db, "select cluster_id, proc_id from jobs order by 1") == [(5, 0), (7, 2), (8, 1), (9, 0)]
    assert one(db, "select count(*) from queue") == 0 and rows(db, "from ingest_issues") == []
