"""What all reports share: the words for a duration, and --limit."""

import csv
import io
import re
from decimal import Decimal

import pytest

from condorlake.reports import sections
from condorlake.reports.formats import duration
from tests.databases import warehouse_of
from tests.helpers import cli, cli_json, life, write

DAY = 86400
REPORTS = {
    "overview": ["overview"],
    "summary": ["summary"],
    "resources": ["resources"],
    "usage": ["usage", "--by", "site"],
    "failures": ["diagnose"],
    "diagnose": ["diagnose", "--dag", "reco.dag"],
    "job": ["job", "62.0"],
    "status": ["status"],
    "incidents": ["incidents"],
}
CUT = "--limit 0 shows all"


def tables_in(text):
    """For each printed table: its title, its rows, its total if it has one, and whether it says that it was cut."""
    for block in text.split("\n\n"):
        title, *lines = block.splitlines()
        if rules := [at for at, line in enumerate(lines) if re.fullmatch(r"-[- ]*", line)]:
            body = lines[rules[0] + 1 : rules[1] if rules[1:] else None]
            # A line with nothing in the first column goes on with a wrapped cell.
            first_chars = len(lines[rules[0]].split()[0])
            rows = [line.split() for line in body if line[:first_chars].strip() and CUT not in line]
            yield title, rows, lines[rules[1] + 1].split() if rules[1:] else None, CUT in block


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (None, "-"), (float("nan"), "-"), (0, "0 s"), (-0.01, "0 s"), (0.4, "0.4 s"), (9.96, "10 s"), (45.2, "45 s"),
        (59.6, "1 min"), (200, "3 min 20 s"), (-200, "-3 min 20 s"), (3599.7, "1 h"), (7190, "2 h"),
        (Decimal(39024), "10 h 50 min"), (DAY - 20, "1 d"), (2 * DAY + 11000, "2 d 3 h"), (400 * DAY + 60, "400 d"),
    ],
)  # fmt: skip
def test_a_duration_has_at_most_two_units(seconds, words):
    assert duration(seconds) == words


def test_sql_has_the_same_words_for_a_duration():
    edges = [0, 1, 10, 60, 600, 3600, 3630, 36000, DAY - 30, DAY, DAY + 1800, 2 * DAY - 1800, 100 * DAY]
    values = [edge + step / 20 for edge in edges for step in range(-21, 22)] + [1.1**power for power in range(220)]
    values += [-value for value in values]
    query = "select seconds, internal.duration_text(seconds) from unnest(?::double[]::{}[]) as given (seconds)"
    with warehouse_of() as db:
        for kind in ("double", "bigint", "decimal(18, 3)"):
            found = db.execute(query.format(kind), [values]).fetchall()
            assert found == [(seconds, duration(seconds)) for seconds, _ in found]
        assert [words for _, words in db.execute(query.format("double"), [[None, "inf"]]).fetchall()] == [None, None]


@pytest.mark.parametrize("report", REPORTS)
def test_the_limit_holds_in_every_section(sample_data, report):
    command = [*REPORTS[report], "--data", sample_data]
    whole, cut = cli_json(*command), cli_json(*command, "--limit", 2)
    assert list(cut) == sections.names(report)
    for name, rows in cut.items():
        assert len(rows) == min(2, len(whole[name])), name
        assert not any("row_rank" in row for row in rows + whole[name]), name
    header, *lines = csv.reader(io.StringIO(cli(*command, "--format", "csv", "--limit", 1).stdout))
    assert "row_rank" not in header and len(lines) == min(1, len(next(iter(whole.values()))))


@pytest.mark.parametrize("report", REPORTS)
def test_the_limit_holds_in_every_printed_table(sample_data, report):
    whole, cut = (cli(*REPORTS[report], "--data", sample_data, "--limit", most).stdout for most in (0, 1))
    assert CUT not in whole
    whole_tables = {title: (rows, total) for title, rows, total, _ in tables_in(whole)}
    for title, rows, total, is_cut in tables_in(cut):
        all_rows, true_total = whole_tables[title]
        assert (len(rows), total, is_cut) == (1, true_total, len(all_rows) > 1), title


def test_a_limit_keeps_the_busiest_site_and_one_section_is_one_table(sample_data):
    shown = {title: rows for title, rows, *_ in tables_in(cli("overview", "--data", sample_data, "--limit", 2).stdout)}
    assert [row[0] for row in shown["Running"]] == ["T2_CH_CERN", "T2_DE_DESY"]
    [(_, rows, _, is_cut)] = tables_in(
        cli("summary", "--data", sample_data, "--section", "stages", "--limit", 2).stdout
    )
    assert (len(rows), is_cut) == (2, True)


def test_a_limit_keeps_the_latest_days_and_none_is_fixed(tmp_path):
    log = "".join(life(day + 1, start=day * DAY) for day in range(60))
    folder = write(tmp_path / "in", {"log": log})
    days = [row["label"] for row in cli_json("summary", folder)["breakdown"] if row["dimension"] == "day"]
    shown = {title: rows for title, rows, *_ in tables_in(cli("summary", folder, "--limit", 3).stdout)}
    assert len(days) == 60 and [row[0] for row in shown["Time per attempt, by day"]] == days[-3:]


def test_long_durations_stay_whole_in_80_columns(tmp_path):
    log = life(123456, pending=3599, run=39024, node="calibrate", host="node-0123.cluster.example.org")
    shown = cli("summary", write(tmp_path / "in", {"log": log})).stdout
    assert max(map(len, shown.splitlines())) <= 80
    assert re.search(r"(?m)^calibrate +123456\.0 +11 h 50 min +- +59 min 59 s +10 h 50 min", shown)
    assert re.search(r"(?m)^node-0123\.cluster\.example\.org( +10 h 50 min){3}$", shown)
