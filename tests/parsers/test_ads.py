import gzip
import json
import sys
from xml.sax.saxutils import escape

import msgspec
import pytest

from condorlake.config import Attributes, Column
from condorlake.parsers.ads import facts as ad_facts
from condorlake.parsers.events import facts as event_facts
from tests.helpers import T0, UTC, Raw, ad, contents, epoch, finished, life, one, queued, rows, slot

THREE = finished(1, Cmd="/bin/a") + finished(2, ExitCode=3) + finished(3, ExitBySignal=True, ExitSignal=9)
TYPED = "select cluster_id, owner, status, exit_code, exit_signal from jobs order by 1"
EXPECTED = [(1, "ann", "completed", 0, None), (2, "ann", "completed", 3, None), (3, "ann", "completed", None, 9)]


@pytest.mark.parametrize(
    "saved",
    [
        THREE,
        THREE.replace("\n", "\r\n"),
        "\ufeff" + THREE,
        THREE.replace("\n", "\n\n"),
        THREE.replace("\n", "  \n"),
        THREE.rstrip(),
        THREE.replace("Owner = ", "OWNER=").replace("ExitCode", "exitcode"),
        "Jobs of last night\n==========\n" + THREE,
        THREE.encode().replace(b"\nClusterId = 2", b"\n\xffClusterId = 2").replace(b"\nOwner", b"\n\0\0Owner"),
        THREE.replace("\nClusterId = 3", "\n%%% junk %%%\nClusterId = 3"),
        gzip.compress(THREE.encode()),
    ],
    ids=range(11),
)
def test_history_as_people_save_it(load, saved):
    assert rows(load(anything=saved), TYPED) == EXPECTED


def test_long_json_and_xml_give_the_same_rows(load):
    formula = "((ResidentSetSize + 1023) / 1024)"
    values = {"ClusterId": 1, "ProcId": 0, "GlobalJobId": f"ap1#1.0#{T0}", "Owner": "ann", "QDate": T0, "JobStatus": 5}
    values |= {"ServerTime": T0 + 3600, "HoldReason": 'say "<hi>" & C:\\dir\\', "ResidentSetSize": 2049}
    tags = {int: "i", str: "s"}
    xml = "".join(f'<a n="{k}"><{tags[type(v)]}>{escape(str(v))}</{tags[type(v)]}></a>' for k, v in values.items())
    forms = [
        "\n\n-- Schedd: ap1 : <192.0.2.1:9618?... @ 03/01/26\n" + queued(1, **values, MemoryUsage=Raw(formula)),
        json.dumps([values | {"MemoryUsage": f"/Expr({formula})/"}], indent=2),
        json.dumps([values | {"MemoryUsage": f"/Expr({formula})/"}]),
        f'<?xml version="1.0"?>\n<classads>\n<c>{xml}<a n="MemoryUsage"><e>{formula}</e></a></c>\n</classads>\n',
    ]
    databases = [load(dump=form) for form in forms]
    assert one(databases[0], "select hold_reason, memory_usage_mb from queue") == (values["HoldReason"], 3)
    assert all(contents(db, ["queue"]) == contents(databases[0], ["queue"]) for db in databases)


def test_strings_duplicates_and_other_encodings(load):
    text = finished(1, Cmd="a\\nb", Note=Raw('"caf\xe9"')).replace("ProcId = 0\n", 'ProcId = 0\nOWNER = "bob"\n')
    db = load(history=text.encode("latin-1"))
    assert one(db, "select owner, executable from jobs") == ("bob", "a\\nb")
    assert one(db, "select ad_string(ad['owner']), ad['note'], ad['clusterid'] from job_ads") == (
        "bob",
        '"caf\\xe9"',
        "1",
    )


def test_a_removed_job_has_no_exit_and_ends_when_it_was_removed(load):
    db = load(history=finished(1, JobStatus=3, CompletionDate=0, EnteredCurrentStatus=T0 + 7, ExitCode=1))
    assert one(db, "select status, exit_code, epoch(ended_at) from jobs") == ("removed", None, T0 + 7)


def test_expressions_agree_with_htcondor(load):
    classad2 = pytest.importorskip("classad2")
    formulas = [
        "ifthenelse(MemoryUsage =!= undefined,MemoryUsage,(ImageSize + 1023) / 1024)",
        "max({ 2000,MY.MemoryUsage * 3 / 2 })",
        "ifThenElse(NumJobStarts > 1,4096,Base) * RequestCpus",
    ]
    texts = [
        finished(n, RequestMemory=Raw(formula), MemoryUsage=Raw("((ResidentSetSize + 1023) / 1024)"), ImageSize=5000,
                 ResidentSetSize=size, NumJobStarts=1, RequestCpus=2, Base=Raw("512 + 512"))
        for n, (formula, size) in enumerate(((f, s) for f in formulas for s in (None, 3_000_000)), 1)
    ]  # fmt: skip
    values = [classad2.parseOne(text.partition("***")[0]).eval("RequestMemory") for text in texts]
    expected = [(None if isinstance(value, classad2.Value) else value,) for value in values]
    assert rows(load(history="".join(texts)), "select request_memory_mb from jobs order by cluster_id") == expected


def test_stock_formulas_need_no_bindings(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "classad2", None)
    usage = Raw("((ResidentSetSize + 1023) / 1024)")
    db = load(history=finished(1, MemoryUsage=usage, ResidentSetSize=1025, RequestMemory=Raw("2 * 3")))
    assert one(db, "select memory_usage_mb, request_memory_mb from jobs") == (2, None)
    assert "needs the htcondor package" in one(db, "select reason from ingest_issues")


@pytest.mark.parametrize(
    "value", ['"lots"', "1e300", "{ 1,2 }", "RequestMemory + 1", "time()", "(" * 5000, 'real("INF")']
)
def test_a_value_of_the_wrong_type_or_size_is_null_with_a_note(load, value):
    db = load(history=finished(1, RequestMemory=Raw(value)) + finished(2, RequestMemory=64))
    assert rows(db, "select request_memory_mb from jobs order by cluster_id") == [(None,), (64,)]
    assert one(db, "select kind, position, reason like 'requestmemory = % is NULL%' from ingest_issues") == (
        "value",
        0,
        True,
    )
    assert one(db, "select max(ad['requestmemory']) filter (where ad['clusterid'] = '1') from job_ads") == value


def test_a_record_cut_short_costs_only_itself(load):
    torn = finished(1, Zed=1).partition("QDate")[0]
    db = load(history=torn + finished(2) + finished(3) + finished(4).partition("***")[0])
    assert rows(db, "select cluster_id from jobs order by 1") == [(2,), (3,)]
    assert one(db, "select position, reason from ingest_issues") == (0, "ad cut short: its banner is missing")


def test_a_broken_json_ad_costs_only_itself(load):
    ads = [json.dumps({"ClusterId": n, "ProcId": 0, "JobStatus": 4}, indent=2) for n in (1, 2, 3)]
    db = load(dump="[\n" + "\n,\n".join([ads[0], ads[1].replace("4", "4x!"), ads[2]]) + "\n]\n")
    assert rows(db, "select cluster_id, schedd from jobs order by 1") == [(1, None), (3, None)]
    assert "unreadable ad" in one(db, "select reason from ingest_issues")


def test_attempts_are_not_finished_jobs_and_count_once(load):
    spawn = epoch(1, 1, 10, 10).replace("EPOCH", "SPAWN")
    startd = finished(1, NumShadowStarts=2, JobCurrentStartDate=T0 + 60, StarterExitStatus=0)
    other = finished(7, NumShadowStarts=1, JobPid=5, JobState="Exited")
    db = load(a=spawn + epoch(1, 1, 10, 50) + epoch(1, 2, 60, 90), b=startd + other)
    assert one(db, "select count(*) from jobs") == 0
    assert rows(db, "select cluster_id, attempt, source, epoch(ended_at) - ? from job_runs order by all", T0) == [
        (1, 1, "epoch", 50),
        (1, 2, "epoch", 90),
        (7, 1, "startd", 100),
    ]


def test_per_job_history_files_and_unrelated_files(load):
    db = load({
        "history.1.0": finished(1).partition("***")[0],
        "job.sub": "executable = a\n+JobStatus = 1\nqueue\n",
        "notes.json": '{"jobs": 3}',
        "picture.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "status": slot("slot1@n1", Cpus=4),
    })  # fmt: skip
    assert rows(db, "select parse_filename(path), records from source_files order by 1") == [
        ("history.1.0", 1),
        ("status", 1),
    ]
    assert one(db, "select (select count(*) from jobs), (select count(*) from ingest_issues)") == (1, 0)


def test_settings_choose_labels_promote_and_drop(load):
    settings = msgspec.structs.replace(
        UTC,
        attributes=Attributes(site=("Campus",), drop=("x509*",)),
        columns={"project": Column("ProjectName"), "due_at": Column("Due", "time")},
    )
    db = load(
        history=finished(1, Campus="north", ProjectName="p1", Due=T0, X509UserProxySubject="/CN=Ann"), settings=settings
    )
    assert one(db, "select site, project, epoch(due_at) from jobs") == ("north", "p1", T0)
    assert one(db, "select ad['x509userproxysubject'] from job_ads") is None


def test_a_projection_neither_replaces_nor_doubles_a_whole_ad(load):
    named = ad(ClusterId=1, GlobalJobId=f"ap1#1.0#{T0}", JobStatus=4, ProcId=0)
    unnamed = [
        ad(ClusterId=2, JobStatus=4, Owner=owner, ProcId=0, QDate=T0 + (owner == "bob")) for owner in ("ann", "bob")
    ]
    db = load(history=finished(1) + finished(2), projection="\n".join([named, *unnamed]))
    assert rows(db, "select cluster_id, owner, exit_code from jobs order by 1, 2") == [
        (1, "ann", 0),
        (2, "ann", 0),
        (2, "bob", None),
    ]


def test_files_that_only_quote_records_are_passed_over(load):
    job = json.dumps({"ClusterId": 1, "ProcId": 0, "JobStatus": 1})
    program = "import json\n" * 30
    files = {"a.py": f"{program}ads = [\n{job}]", "b.md": program + life(2), "info.json": f'{{"ap1": {job}}}'}
    assert rows(load(files | {"named.md": life(3)}), "select parse_filename(path) from source_files") == [("named.md",)]


def test_a_record_that_breaks_a_parser_costs_only_itself(load, monkeypatch):
    def fragile(extract):
        def checked(source, *more):
            if any("poison" in text for text in getattr(source, "texts", source).to_pylist()):
                raise ValueError
            return extract(source, *more)

        return checked

    for module in (ad_facts, event_facts):
        monkeypatch.setattr(module, "extract", fragile(module.extract))
    db = load(history=finished(1) + finished(2, Cmd="poison") + finished(3), log=life(1) + life(2, host="poison"))
    assert one(db, "select (select list(cluster_id order by cluster_id) from jobs), count(*) from events") == (
        [1, 3],
        5,
    )
    assert one(db, "select count(*) from ingest_issues where reason like 'unreadable record%'") == 2
