"""Each input in fixtures/faults/jobs, with its right values. They are model-labelled, from how each was made."""

import shutil

import pytest
from pytest import approx

from tests.databases import database
from tests.helpers import FIXTURES, ingest, one, rows

FOLDER = FIXTURES / "faults" / "jobs"
WASTE = "select sum(allocated_core_hours), sum({}_core_hours) from job_waste"
RIGHT = {
    "epoch-without-toe": {
        "select cluster_id, attempt from job_attempts where outcome = 'evicted' order by 1": [(10, 1), (11, 1), (12, 1)]
    },
    "epoch-holds": {
        "select outcome, reason_code from job_attempts where cluster_id = 30": [("held", 13)] * 2,
        "select cluster_id, direction, protocol, error like '%404%' from transfers where not is_success": [
            (30, "input", "osdf", True)
        ]
        * 2,
    },
    "evicted-before-execute": {
        "select outcome, run_cpu_seconds from job_attempts where attempt = 1": [("evicted", 7000)]
    },
    "completed-then-removed": {
        "select outcome from job_attempts": [("succeeded",)],
        "from failed_jobs": [],
        WASTE.format("useful"): [(4, approx(3.6))],
    },
    "success-exit-code": {
        "select outcome from job_attempts": [("succeeded",)],
        "from failed_jobs": [],
    },
    "status-9-and-10": {"select status from queue order by 1": [("blocked",), ("idle",), ("preparing",)]},
    "rounded-memory": {"select distinct memory_usage_mb from jobs": [(987,)]},
    "cpu-zero-but-busy": {"select used from resource_usage where resource = 'cpus'": [(2,)]},
    "cpu-time-reset-to-zero": {WASTE.format("useful"): [(4, approx(3.6))]},
    "unweighted-efficiency": {"select round(efficiency, 2) from resource_summary where resource = 'cpus'": [(0.05,)]},
    "parallel-universe": {"select sum(core_hours) from usage_daily": [(64,)], WASTE.format("evicted"): [(64, 0)]},
    "cores-change-between-attempts": {WASTE.format("evicted"): [(26, 24)]},
    "gpu-hours": {
        "select round(sum(gpu_hours), 9) from usage_daily union all select sum(gpu_hours) from job_waste": [(10,)] * 2
    },
    "month-boundary": {"select sum(core_hours) from usage_daily where month(day) = 11": [(7680,)]},
    "group-and-user": {
        "select acct_group, sum(core_hours), count(distinct acct_user) from usage_daily group by 1": [
            ("group_cms", 2, 2)
        ],
        "select label, allocated_core_hours from waste where dimension = 'accounting_group'": [("group_cms", 2)],
        "select count(distinct accounting_group) from jobs": [(2,)],
    },
    "routed-id-collision": {
        "select count(*), (select count(*) from failed_jobs) from counted_jobs": [(4, 1)],
        "select sum(core_hours) from usage_daily": [(32,)],
    },
    "routed-pair-in-queue": {
        "select state, jobs from overview order by 1": [("pending", 1), ("running", 1)],
        "select count(*) from queue": [(4,)],
    },
    "site-in-the-log": {
        f"select site from {view} order by 1": [("Campus",), ("T2_XX_One",)] for view in ("job_attempts", "job_delays")
    },
    "site-from-match-exp": {"select site from jobs": [("T2_XX_North",)]},
    "backfill-slots": {
        f"select sum(total) from {view} where resource = 'cpus'": [(32,)]
        for view in ("machine_resources", "pool_samples")
    },
    "detected-gpus-list": {
        "select detected from machine_resources where resource = 'gpus'": [(2,)],
        "from ingest_issues": [],
    },
}


def test_every_input_has_its_values():
    assert {path.name for path in FOLDER.iterdir()} == {*RIGHT, "xml-log-rotation"}


@pytest.mark.parametrize("name", RIGHT)
def test_the_right_values(name):
    with database(FOLDER / name) as db:
        assert {query: rows(db, query) for query in RIGHT[name]} == RIGHT[name]


def test_a_rewritten_header_of_a_rotated_xml_log_is_no_gap():
    for night in ("night1", "night2"):
        shutil.rmtree("logs", ignore_errors=True)
        shutil.copytree(FOLDER / "xml-log-rotation" / night, "logs")
        ingest("data", "logs")
    with database(FOLDER / "xml-log-rotation" / "night2") as whole:
        assert one("data", "select count(*) from events") >= one(whole, "select count(*) from events") > 0
    assert rows("data", "from ingest_issues") == []
