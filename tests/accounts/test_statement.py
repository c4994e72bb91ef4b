"""Statements of fourteen generated months, against the truth by which the input was made."""

import csv
import io
import json
import re
import shutil
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

import pytest

from tests.accounts import months
from tests.conftest import made_once
from tests.helpers import T0, cli, cli_json, contents, epoch, finished, one, queued, rows, write
from tests.morning import ran

JOBS = months.jobs(seed=1)
TRUTH = months.truth(JOBS)
ITEMS = ("core_hours", "gpu_hours", "memory_gib_hours")
DAY = 86400


def _harvest(folder):
    """In four runs, so that later ones add hours to days that are already summed."""
    write(folder, {"condorlake.toml": months.SETTINGS, "in/history": "", "in/epoch_history": ""})
    for first in range(0, len(JOBS), 800):
        texts = zip(*(job.records() for job in JOBS[first : first + 800]), strict=True)
        for name, own in zip(("epoch_history", "history"), texts, strict=True):
            with (folder / "in" / name).open("a") as file:
                file.writelines(own)
        cli("ingest", cwd=folder)
        cli("export", "--table", "charges,demand", cwd=folder)


@pytest.fixture(scope="module")
def pool():
    return made_once("months", _harvest)


def statement(folder, month, *more):
    """Money stays exact."""
    said = cli("statement", "--month", month, *more, "--format", "json", cwd=folder).stdout
    return json.loads(said, parse_float=Decimal)


@pytest.mark.slow
@pytest.mark.parametrize("month", months.MONTHS[:-1], ids=str)
def test_hours_and_charges_are_the_truth_and_add_up(pool, month):
    found = statement(pool, f"{month:%Y-%m}")
    [total] = found["total"]
    assert total["is_whole"]
    assert {row["acct_group"] for row in found["groups"]} == {group for own, group, _ in TRUTH if own == month}
    for row in found["groups"]:
        group = row["acct_group"]
        assert [float(row[item]) for item in ITEMS] == pytest.approx([TRUTH[month, group, item] for item in ITEMS])
        lines = [line for line in found["charges"] if line["acct_group"] == group]
        assert abs(Fraction(row["cost"] or 0) - TRUTH[month, group, "cost"]) <= Fraction(len(lines), 200)
    for section in ("charges", "groups", "users", "projects", "accounts"):
        assert sum(row["cost"] or 0 for row in found[section]) == (total["cost"] or 0), section
    for line in found["charges"]:
        assert line["price"] is None or abs(line["hours"] * line["price"] - line["cost"]) <= Decimal("0.005001")
    ended = [
        job for job in JOBS if datetime.fromtimestamp(job.attempts[-1][1], months.ZONE).date().replace(day=1) == month
    ]
    assert total["jobs"] == len(ended)
    lost = sum(job.sizes[0] * (end - start) for job in ended for start, end, _ in job.attempts[:-1]) / 3600
    used = sum(job.sizes[0] * (end - start) for job in ended for start, end, _ in job.attempts) / 3600
    assert float(total["lost_core_hours"]) == pytest.approx(lost)
    assert float(total["efficiency"]) == pytest.approx(0.75 * (used - lost) / used)


@pytest.mark.slow
@pytest.mark.parametrize("month", ["2025-03", "2025-10", "2025-11"])
def test_the_groups_own_statements_add_up_to_the_pools(pool, month):
    whole = statement(pool, month)
    parts = [statement(pool, month, "--group", group) for group in ("BIO", "biochem", "physics")]
    parts.append(statement(pool, month, "--owner", "kai"))  # who is in no group
    assert {row["acct_group"] for row in parts[0]["groups"]} == {"bio", "bio.lab"}
    assert sum(part["total"][0]["cost"] for part in parts) == whole["total"][0]["cost"]
    for item in ("jobs", *ITEMS):
        assert sum(part["total"][0][item] for part in parts) == pytest.approx(whole["total"][0][item])
    assert sum(part["total"][0]["core_share"] for part in parts) == pytest.approx(1)


@pytest.mark.slow
def test_the_printed_lines_add_up_to_the_printed_total(pool, tmp_path):
    said = cli("statement", "--month", "2025-11", cwd=pool).stdout
    cli("statement", "--month", "2025-11", "--output", tmp_path / "page.html", cwd=pool)
    page = re.sub(r"<[^>]+>", " ", (tmp_path / "page.html").read_text())
    for text in (said, page):
        *amounts, total = re.findall(r"(?m) ([\d,]+\.\d\d) *$", re.search(r"(?s)Charges.*?Each amount", text)[0])
        assert len(amounts) > 20 and sum(Decimal(own.replace(",", "")) for own in amounts) == Decimal(
            total.replace(",", "")
        )
    listed = list(
        csv.DictReader(io.StringIO(cli("statement", "--month", "2025-11", "--format", "csv", cwd=pool).stdout))
    )
    assert f"{sum(Decimal(row['cost']) for row in listed if row['cost']):,}" == total
    before, now = (sum(TRUTH[key] for key in TRUTH if key[::2] == (date(2025, n, 1), "core_hours")) for n in (10, 11))
    assert f"fell by {float(1 - now / before):.1%}" in said


@pytest.mark.slow
def test_hours_without_a_rate_are_named_and_not_free(pool):
    found = statement(pool, "2025-03")
    assert {line["last_day"] for line in found["charges"] if line["cost"] is None} <= {
        f"2025-03-0{n}" for n in range(1, 5)
    }
    assert [row["is_warning"] for row in found["basis"] if "No rate holds for" in row["sentence"]] == [True]
    assert statement(pool, "2025-02")["total"][0]["cost"] is None
    assert rows(pool / "data", "select distinct cost is null, day < '2025-03-05' from charges order by 1") == [
        (False, False),
        (True, True),
    ]


@pytest.mark.slow
def test_the_export_and_the_stored_sums_are_those_of_a_rebuild(pool, tmp_path):
    copy = shutil.copytree(pool, tmp_path / "copy")
    relations = ["charges", "demand", "waste"]
    before = contents(copy / "data", relations, rounded=True)
    for name in relations[:2]:
        exported = f"read_parquet('{copy}/data/export/{name}/*.parquet')"
        assert contents(copy / "data", [exported], rounded=True)[exported] == before[name]
    cli("rebuild", cwd=copy)
    assert contents(copy / "data", relations, rounded=True) == before
    waited = sum(
        job.sizes[0] * (start - since)
        for job in JOBS
        for (start, _, _), since in zip(
            job.attempts, [job.submitted, *(end for _, end, _ in job.attempts)], strict=False
        )
    )
    used = sum(hours for key, hours in TRUTH.items() if key[2] == "core_hours")
    found = one(copy / "data", "select sum(in_use), sum(waiting) from demand where resource = 'cpus'")
    assert found == pytest.approx((used, waited / 3600))


def _daily(first, last, schedd="ap1", **more):
    """A job of one core-hour each day. Day 0 is 1 March 2026."""
    more = {"AcctGroup": "bio", "RequestCpus": 1} | more
    return "".join(ran(day + 100, 0, T0 + day * DAY, 3600, schedd=schedd, **more) for day in range(first, last + 1))


def _hourly(first, last):
    return "".join(ran(hour + 100, 0, T0 + hour * 3600) for hour in range(first, last + 1))


def _basis(tmp_path, files, settings=""):
    write(
        tmp_path, {"condorlake.toml": f'timezone = "UTC"\n{settings}'} | {f"in/{name}": files[name] for name in files}
    )
    cli("ingest", "in")
    return " ".join(cli("statement", "--month", "2026-03").stdout.split())


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"history": _daily(-40, 6)}, ["March 2026, 7 of 31 days only", "covers 8 to 31 March", "No change from"]),
        ({"history.1": _daily(-40, 9), "history": _daily(13, 40)}, ["28 of 31 days only", "covers 11 to 13 March"]),
        (
            {"a/history": _daily(-40, 40), "b/history": _daily(-9, 19, "ap2")},
            ["March 2026, in part", "On 11 of the covered days, no history was read of ap2"],
        ),
        (
            {"history": _daily(-40, 40), "queue": queued(1, schedd="ap2") + queued(2, schedd="ap2")},
            ["in part", "read of ap2"],
        ),
        (
            {"history.1": _hourly(-99, 205), "history": _hourly(250, 900)},
            ["29 of 31 days only", "covers 10 to 11 March"],
        ),
        ({"history.1": _hourly(-99, 205), "history": _hourly(206, 900)}, ["cover all 31 days"]),
        ({"history": _daily(-40, 30)}, ["March 2026, in part", "end on 31 March at 12:00"]),
        ({"history": _daily(-40, 40)}, ["2026 31 jobs ended", "cover all 31 days", "rose by 10.7%, from 28.0"]),
    ],
)
def test_part_of_a_month_does_not_pass_for_the_month(tmp_path, files, words):
    said = _basis(tmp_path, files)
    assert [own for own in words if own not in said] == []
    as_csv = cli("statement", "--month", "2026-03", "--format", "csv")
    assert ("the whole month" in as_csv.stderr) == ("cover all" not in said) == (",false" in as_csv.stdout)


def test_it_says_what_is_estimated_unread_and_still_running(tmp_path):
    times = {"JobStartDate": T0, "JobCurrentStartDate": T0 + 20 * 3600, "CompletionDate": T0 + 21 * 3600}
    restarted = finished(7, **times, NumJobStarts=2, RemoteWallClockTime=10 * 3600, LastRemoteWallClockTime=3600)
    started = T0 + 30 * DAY + 2 * 3600  # ten hours before the month ends
    running = queued(8, JobStatus=2, JobCurrentStartDate=started, NumJobStarts=1, ServerTime=T0 + 40 * DAY)
    damaged = _daily(-40, 3) + "\x7f\x03 a block of some other file\n" + _daily(4, 40)
    said = _basis(tmp_path, {"history": restarted + damaged, "queue": running})
    assert "51.0 core-hours" in said and f"{9 / 51:.1%} of the core-hours are estimated" in said
    assert "still running when last seen: 1." in said and "could not be read in the history of this month: 1" in said


def test_a_groups_month_rests_on_its_own_access_points(tmp_path):
    after = "".join(queued(cluster, ServerTime=T0 + 35 * DAY, AcctGroup="bio") for cluster in (1, 2))
    files = {"a/history": _daily(-40, 40), "a/queue": after, "b/history": _daily(-40, -9, "old", AcctGroup="physics")}
    whole, own = _basis(tmp_path, files), cli("statement", "--month", "2026-03", "--group", "bio").stdout
    assert "March 2026, in part" in whole and "Not every queue has been read" in whole
    assert "cover all 31 days" in own and "No job is still running" in own


def test_a_job_that_is_moved_leaves_its_earlier_hours_with_its_earlier_group(tmp_path):
    times = {"JobStartDate": T0, "RequestCpus": 10}
    evicted = epoch(7, 1, 0, 10 * 3600, AccountingGroup="chem.ann", LastVacateTime=T0 + 10 * 3600, **times)
    last = {"JobCurrentStartDate": T0 + 40 * DAY, "CompletionDate": T0 + 40 * DAY + 3600, "NumJobStarts": 2}
    ended = finished(
        7, AccountingGroup="bio.ann", RemoteWallClockTime=39600, LastRemoteWallClockTime=3600, **times | last
    )
    rate = "[[rate]]\nfrom = 2026-01-01\ngpu_hour = 1\n"
    assert "gives no price for 100.00 core-hours" in _basis(
        tmp_path, {"epoch_history": evicted, "history": ended}, rate
    )
    assert rows("data", "select month(day), acct_group, core_hours from charges order by 1") == [
        (3, "chem", 100),
        (4, "bio", 10),
    ]


@pytest.mark.parametrize(
    ("chooses", "total", "named", "is_handed_over"),
    [
        ('gpu_model = "tesla\u00a0 T4"', "93.00", None, False),
        ('group = "BIO"', "93.00", None, False),
        ('gpu_model = "T4"', "31.00", "the model T4", True),
        ('group = "boi"', "31.00", "the group boi", False),
    ],
)
def test_a_rate_for_a_name_that_nothing_has_is_pointed_out(tmp_path, chooses, total, named, is_handed_over):
    rate = "[[rate]]\nfrom = 2026-01-01\ngpu_hour = {}\n".format
    history = _daily(0, 30, RequestGPUs=1, MachineAttrGPUs_DeviceName0="Tesla T4")
    said = _basis(tmp_path, {"history": history}, rate(1) + rate(3) + chooses)
    assert f"{total} in charges" in said
    assert f"A rate is set for {named}," in said if named else "A rate is set" not in said
    assert ("A rate is set" in cli("statement", "--month", "2026-03", "--group", "bio").stdout) == is_handed_over


def test_edited_rates_hold_at_once_and_reach_the_export(tmp_path):
    rate = "[[rate]]\nfrom = 2026-01-01\ncore_hour = {}\n".format
    assert "3.10 in charges" in _basis(tmp_path, {"history": _daily(0, 30)}, rate(0.1))
    cli("export", "--table", "charges")
    write(tmp_path, {"condorlake.toml": f'timezone = "UTC"\n{rate(0.07)}'})
    assert "2.17 in charges" in cli("statement", "--month", "2026-03").stdout
    cli("ingest", "in")
    cli("export", "--table", "charges")
    assert one("data", "select sum(cost) from 'data/export/charges/*.parquet'") == Decimal("2.17")


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        (['group = "bio"\ncore_hour = 1', 'group = "Bio"\ngpu_hour = 2'], "rates 1 and 2 conflict"),
        (["core_hour = -1"], "core_hour must be from 0"),
        (["core_hour = nan"], "core_hour must be from 0"),
        (["core_hour = 1e-9"], "at most 8 decimals"),
        (['group = "bio"'], "rate 1 has no price"),
        (["core_hours = 1"], "unknown setting `core_hours`"),
    ],
)
def test_rates_that_make_no_sense_are_a_settings_error(tmp_path, rates, words):
    write(tmp_path, {"condorlake.toml": "".join(f"[[rate]]\nfrom = 2026-01-01\n{rate}\n" for rate in rates)})
    assert words in cli("statement", "--month", "2026-03", status=2).stderr


def test_a_narrow_terminal_folds_no_number(tmp_path):
    large = {"RequestCpus": 900_000, "RequestGPUs": 70_000, "RequestMemory": 2**32, "AcctGroup": "long_name_" * 5}
    said = _basis(tmp_path, {"history": _daily(-40, 40, **large)}, "[[rate]]\nfrom = 2026-01-01\ncore_hour = 12.5\n")
    # The headline, then a row and a total in each of the three tables that have costs.
    assert said.count(f" {900_000 * 31 * 12.5:,.2f} ") == 7 and said.count(f" {2**22 * 31:,} ") == 5


def test_users_text_stays_text_and_an_empty_month_says_so(tmp_path):
    _basis(tmp_path, {"history": _daily(0, 3, AcctGroup="<b>x", ProjectName="=1+1\x1b[2J")})
    cli("statement", "--month", "2026-03", "--group", "<b>x", "--output", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "&lt;b&gt;x" in page and "<b>x" not in page and "\x1b" not in page
    assert ",'=1+1" in cli("statement", "--month", "2026-03", "--format", "csv").stdout
    assert "No hours are on record" in cli("statement", "--month", "2031-01").stdout
    assert cli_json("statement", "--month", "2026-03", "--group", "bio")["accounts"] == []
    assert "check the name" in " ".join(cli("statement", "--month", "2026-03", "--group", "bioo").stdout.split())
    assert "is not a month" in cli("statement", "--month", "2026-13", status=2).stderr
    assert "the name is empty" in cli("statement", "--month", "2026-03", "--group", "", status=2).stderr
