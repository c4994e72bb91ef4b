import json
from datetime import UTC as ZULU
from datetime import datetime

import msgspec
import pytest

from condorlake.config import Settings
from tests.helpers import T0, UTC, contents, event, execute, finished, life, one, rows, submit, terminate

CHICAGO = Settings(timezone="America/Chicago")
LOG = life(1) + life(2, code=3, start=200)
TIMES = "select strftime(timezone('UTC', event_at), '%Y-%m-%d %H:%M') from events order by cluster_id, event_number"


def times(db):
    return [row[0] for row in rows(db, TIMES)]


def stamped(*stamps):
    return "".join(submit(cluster, stamp) for cluster, stamp in enumerate(stamps, 1))


def seconds(*date):
    return datetime(*date, tzinfo=ZULU).timestamp()


@pytest.mark.parametrize(
    "saved",
    [
        LOG.replace("\n", "\r\n"),
        "\ufeff" + LOG,
        LOG.replace("...\n", "...\n\n"),
        LOG.replace("\n", " \n").replace("\t", "        "),
        LOG.rstrip(),
        "Log of run 7\n\n" + LOG,
        LOG.replace("...\n001", "...\njunk\n001").encode().replace(b"\n005", b"\n\xfe005"),
        LOG.replace("2026-03-01 ", "2026-03-01T").replace(" Job", ".250Z Job"),
        LOG.replace("2026-03-01 12", "2026-03-01 14").replace(" Job", "+02:00 Job"),
        LOG.replace("2026-03-01", "03/01/26"),
        LOG.replace("2026-03-01", "03/01"),
    ],
    ids=range(11),
)
def test_a_log_as_people_save_it(load, saved):
    db = load(anything=saved, modified=T0 + 9999)
    assert rows(db, "select cluster_id, exit_code, pending_seconds, epoch(ended_at) from job_delays order by 1") == [
        (1, 0, 10, T0 + 110),
        (2, 3, 10, T0 + 310),
    ]


@pytest.mark.parametrize("kept", [20, 45, 70, -4])
def test_a_torn_event_costs_only_itself(load, kept):
    db = load(log=submit(1, 0) + terminate(1, 5)[:kept] + submit(2, 9) + execute(2, 10))
    assert rows(db, "select cluster_id, event_number from events order by all") == [(1, 0), (2, 0), (2, 1)]
    assert one(db, "select position from ingest_issues") == len(submit(1, 0))


def test_a_hold_reason_that_quotes_a_log_stays_text(load):
    reason = "saw 005 (007.000.000) 2026-03-01 12:00:00 Job terminated."
    db = load(log=submit(1, 0) + event(12, 1, 5, "Job was held.", f"\t{reason}", "\tCode 3 Subcode 7"))
    assert one(db, "select message, hold_code, hold_subcode from events where event_number > 0") == (reason, 3, 7)


def test_every_event_number_is_kept_and_globus_has_its_fields(load):
    globus = [
        "Job submitted to Globus",
        "    RM-Contact: GK.example.org:2119/jobmanager-pbs",
        "    JM-Contact: https://gk:1/2/",
        "    Can-Restart-JM: 1",
    ]
    others = [number for number in (*range(1, 48), 150) if number != 17]
    db = load(log=submit(1, 0) + event(17, 1, 1, *globus) + "".join(event(number, 1, 2, "Text") for number in others))
    assert one(db, "select count(distinct event_number), count(event_name) from events") == (49, 48)
    assert one(db, "select rm_contact, jm_contact, is_jm_restartable from events where event_number = 17") == (
        "GK.example.org:2119/jobmanager-pbs",
        "https://gk:1/2/",
        True,
    )
    assert one(db, "select jobmanager from job_delays") == "gk.example.org"


def test_the_terminate_event_in_full(load):
    body = """\t(1) Corefile in: /w/core.1
\t\tUsr 1 01:00:00, Sys 0 00:00:05  -  Run Remote Usage
\t\tUsr 0 00:00:09, Sys 0 00:00:09  -  Run Local Usage
\t\tUsr 2 00:00:00, Sys 0 00:01:00  -  Total Remote Usage
\t10  -  Run Bytes Sent By Job
\t20  -  Run Bytes Received By Job
\t30  -  Total Bytes Sent By Job
\t40  -  Total Bytes Received By Job
\tPartitionable Resources :    Usage  Request Allocated Assigned
\t   Cpus                 :     0.50        1         2
\t   Disk (KB)            :              1024      2048
\t   Gpus (Average)       :     0           1         1 "GPU-a,GPU-b"
\t   Licenses             :                           0
\t   Memory (MB)          :   922   20480 20480
\t   TimeExecute (s)      :    14"""
    db = load(log=submit(1, 0) + terminate(1, 9, 0, body, signal=11))
    columns = "exit_code, exit_signal, core_file, run_cpu_seconds, total_cpu_seconds, columns('_bytes')"
    assert one(db, f"select {columns} from events where event_number = 5") == (
        None,
        11,
        "/w/core.1",
        90005,
        172860,
        10,
        20,
        30,
        40,
    )
    assert rows(db, "select resource, unit, used, requested, allocated, assigned from resource_usage order by 1") == [
        ("cpus", "count", 0.5, 1, 2, None),
        ("disk", "kib", None, 1024, 2048, None),
        ("gpus", "count", 0, 1, 1, "GPU-a,GPU-b"),
        ("memory", "mib", 922, 20480, 20480, None),
    ]


def test_one_event_in_three_forms_is_one_row(load):
    ids = {"Cluster": 1, "Proc": 0, "Subproc": 0}
    ads = [
        ids | {"EventTypeNumber": 0, "EventTime": "2026-03-01T12:00:00.4", "SubmitHost": "<192.0.2.1:9618?alias=ap1>", "LogNotes": "DAG Node: A"},
        ids | {"EventTypeNumber": 5, "EventTime": "2026-03-01T12:00:09", "ReturnValue": 3},
    ]  # fmt: skip
    as_json = "".join(json.dumps(ad, indent=2) + "\n" for ad in ads)
    as_xml = "".join(
        "<c>\n" + "".join(f'  <a n="{k}"><s>{str(v).replace("<", "&lt;")}</s></a>\n' for k, v in ad.items()) + "</c>\n"
        for ad in ads
    )
    text = submit(1, 0, "A") + terminate(1, 9, 3)
    alone = contents(load(log=text), ["events"])
    assert len(alone["events"]) == 2
    padded = {"a": as_json.replace("\n", " \n")}, {"a": as_xml.replace("\n", " \r\n")}
    for files in ({"a": as_json}, {"a": as_xml}, *padded, {"a": as_json, "b": as_xml, "c": text}):
        assert contents(load(files), ["events"]) == alone


def test_the_same_bytes_twice_in_one_log_are_two_events(load):
    twice = submit(1, 0) + 2 * event(40, 1, 1, "Finished transferring input files")
    assert one(load(a=twice, b=twice), "select count(*) from events") == 3


def global_log(sequence, *events):
    header = f"Global JobLog: ctime={T0} id=ap.{sequence} sequence={sequence} size=0 events=0 offset=0"
    return event(8, (-1, -1), 0, header) + "".join(events)


def test_two_schedds_with_one_cluster_number_stay_apart(load):
    first, second = (
        [submit(5, 0), execute(5, 9), terminate(5, 20)],
        [submit(5, 1, host="ap2"), execute(5, 9), terminate(5, 30, 1)],
    )
    shared_log = global_log(1, *(item for pair in zip(first, second, strict=True) for item in pair))
    expected = [("ap1", 3, 0), ("ap2", 3, 1)]
    query = "select schedd, count(*), max(exit_code) from events where cluster_id = 5 group by 1 order by 1"
    assert rows(load(a="".join(first), b="".join(second), c=shared_log), query) == expected
    assert rows(load(a="".join(first), c=shared_log), query) == expected  # what is not ap1's is ap2's

    db = load(c=shared_log)
    assert rows(db, query) == [("ap1", 1, None), ("ap2", 1, None), (None, 4, 1)]
    assert one(db, "select kind, reason[:23] from ingest_issues") == ("unresolved", "4 events have no schedd")


def test_history_names_the_schedd_behind_an_address_and_behind_a_lone_event(load):
    db = load(
        log=life(1) + life(2) + terminate(3, 100), history=finished(1, schedd="main@ap1") + finished(3, schedd="other")
    )
    assert rows(db, "select distinct cluster_id, schedd from events order by 1") == [
        (1, "main@ap1"),
        (2, "main@ap1"),
        (3, "other"),
    ]


def test_a_reused_cluster_number_is_another_job(load):
    db = load(log=life(1, code=1) + life(1, start=5000))
    assert rows(db, "select outcome, total_seconds from job_delays order by submitted_at") == [
        ("failed", 110),
        ("succeeded", 110),
    ]


def test_what_is_not_a_job_has_no_delays(load):
    noop = event(0, (0, 2147483647), 1, "Job submitted from host: <dummy-submit-for-noop-job>", "    DAG Node: N")
    db = load(log=event(35, (1, -1), 0, "Cluster submitted from host: <192.0.2.1:9618?alias=ap1>") + noop + life(1))
    assert one(
        db,
        "select (select count(*) from events), (select count(*) from job_delays), (select count(*) from ingest_issues)",
    ) == (5, 1, 0)


def test_a_missed_rotation_is_a_gap(load):
    db = load({"EventLog.old": global_log(1), "EventLog": global_log(4)})
    assert one(db, "select kind, reason[:34] from ingest_issues") == ("gap", "rotations 2 to 3 were deleted unre")


def test_years_run_back_from_the_files_time_across_new_year(load):
    log = stamped("12/31 23:59:59", "01/01 00:00:00", "12/31 23:59:59", "01/02 08:00:00")
    assert times(load(log=log, modified=seconds(2025, 6, 1))) == [
        "2024-12-31 23:59",
        "2025-01-01 00:00",
        "2024-12-31 23:59",
        "2025-01-02 08:00",
    ]
    assert times(load(log=stamped("07/01 10:00:00"), modified=seconds(2025, 6, 1))) == ["2024-07-01 10:00"]


def test_the_files_own_evidence_beats_the_setting_which_beats_its_time(load):
    settings = msgspec.structs.replace(UTC, year=2004)
    assert times(load(log=stamped("12/30 10:00:00", "01/02 10:00:00"), settings=settings)) == [
        "2004-12-30 10:00",
        "2005-01-02 10:00",
    ]
    told = terminate(2, "01/02 10:00:00", 0, "\tJob terminated of its own accord at 2019-01-02T10:00:00Z.")
    assert times(load(log=stamped("12/30 10:00:00") + told, settings=settings)) == [
        "2018-12-30 10:00",
        "2019-01-02 10:00",
    ]


def test_29_february_is_in_a_leap_year(load):
    log = stamped("02/28 10:00:00", "02/29 10:00:00", "03/01 10:00:00")
    assert times(load(log=log, modified=seconds(2026, 6, 1))) == [
        "2024-02-28 10:00",
        "2024-02-29 10:00",
        "2024-03-01 10:00",
    ]
    db = load(log=log, settings=msgspec.structs.replace(UTC, year=2025))
    assert times(db)[1] is None
    assert "date does not exist" in one(db, "select reason from ingest_issues")


def test_the_hour_when_clocks_go_back(load):
    busy = stamped(*(f"2025-11-02 {clock}:00" for clock in ("00:50", "01:10", "01:50", "01:05", "01:55", "02:05")))
    expected = [f"2025-11-02 {clock}" for clock in ("05:50", "06:10", "06:50", "07:05", "07:55", "08:05")]
    assert times(load(log=busy, settings=CHICAGO)) == expected
    # A log of one event cannot tell by itself, and must not give the event twice.
    assert times(load(a=busy, b=submit(5, "2025-11-02 01:55:00"), settings=CHICAGO)) == expected


def test_only_z_overrides_the_zone(load):
    assert times(load(log=stamped("2026-07-01 10:00:00", "2026-07-01 10:00:00Z"), settings=CHICAGO)) == [
        "2026-07-01 15:00",
        "2026-07-01 10:00",
    ]


def test_no_date_of_a_sparse_log_lies_after_its_files_time(load):
    db = load(log=submit(1, "03/20 12:00:00") + submit(2, "02/28 12:00:00"), modified=T0)
    assert rows(db, "select year(event_at) from events order by cluster_id") == [(2025,), (2026,)]


def test_a_yearless_copy_that_lands_in_another_year_is_reported(load):
    db = load(dated=submit(1, 0), yearless=submit(1, "03/01 12:00:00"), modified=T0 + 400 * 86400)
    assert rows(db, "select parse_filename(path) from ingest_issues where reason like '%set year%' order by 1") == [
        ("dated",),
        ("yearless",),
    ]


def test_a_lone_surrogate_in_a_json_key(load):
    log = '{\n"EventTypeNumber": 5, "EventTime": "2026-03-01T12:00:00", "Cluster": 1, "Proc": 0, "\\ud800": 1\n}\n'
    assert one(load(log=log), "select resources[1].resource from events") == "\\ud800"
