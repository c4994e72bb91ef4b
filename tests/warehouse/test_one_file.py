"""An exported view, an alarm and a report section each take one new file, and nothing else."""

from pathlib import Path

import msgspec
import pyarrow.parquet as pq
import pytest

from condorlake import export
from condorlake.cli import reporting
from condorlake.config import Export
from condorlake.export.relation import Relation
from condorlake.reports import page, sections
from condorlake.warehouse.connection import open_for_reports
from tests.databases import DAY
from tests.helpers import T0, UTC, finished, ingest, life, rows, write

pytestmark = pytest.mark.slow

VIEW = """-- One row per job, with the wait that its log shows.
-- public: yes
-- dated by: ended_at
-- export: daily
-- personal: owner, site
{more}select jobs.cluster_id, jobs.ended_at, jobs.owner, jobs.site, jobs.schedd, job_delays.pending_seconds
from internal.jobs
left join internal.job_delays on jobs.global_job_id = job_delays.global_job_id
"""


def ran(cluster, day):
    times = {"QDate": T0 + day * DAY, "CompletionDate": T0 + day * DAY + 110}
    return finished(cluster, MATCH_GLIDEIN_Site="home_of_ann", **times)


@pytest.mark.parametrize(
    ("more", "days_worked_out"),
    [("", {"2026-02-19", "2026-02-24", "2026-03-01"}), ("-- days from: job_records.ended_at\n", {"2026-02-19"})],
    ids=["dated by", "days from"],
)
def test_a_view_is_exported_by_day_pseudonymised_and_kept_up_to_date(edit, monkeypatch, more, days_worked_out):
    data, settings = Path("data").resolve(), msgspec.structs.replace(UTC, export=Export(pseudonymise=True))
    edit("sql/jobs/views/job_waits.sql", None, VIEW.format(more=more))

    def night(**files):
        ingest(data, write(Path("in").resolve(), files), settings=settings)
        export.export(data, settings)
        return {path.stem: pq.read_table(path).to_pylist() for path in (data / "export/job_waits").iterdir()}

    first = night(history=ran(1, -10) + ran(2, -5) + ran(3, 0))
    assert {day: row["cluster_id"] for day, [row] in first.items()} == {
        "2026-02-19": 1,
        "2026-02-24": 2,
        "2026-03-01": 3,
    }
    [job] = first["2026-02-19"]
    assert "ann" not in str(first) and (job["schedd"], job["pending_seconds"]) == ("ap1", None)
    assert job["owner"] == pq.read_table(data / "export/jobs")["owner"][0].as_py()

    shown, write_shown = set(), Relation._write_shown

    def noting(self, **options):
        found = write_shown(self, **options)
        shown.update(found if self._name == "job_waits" else ())
        return found

    monkeypatch.setattr(Relation, "_write_shown", noting)
    assert night(log=life(1, start=-10 * DAY, pending=42)) == first | {"2026-02-19": [job | {"pending_seconds": 42}]}
    assert shown == days_worked_out


def test_an_alarm_and_a_report_section(edit, capsys):
    section = (
        "-- Waits.\nselect pending_seconds * 60 as wait_seconds, 0.25 as lost_rate, 7 as peak_mb from job_delays\n"
    )
    edit("sql/reports/resources/9_waits.sql", None, section)
    edit("sql/reports/page/3_queue/99_waits.sql", None, section)
    alarm = "-- One row.\nselect 2 as urgency, count(*) as how_many, 'Mine' as what from internal.jobs\n"
    edit("sql/alarms/rules/mine_alarm.sql", None, alarm)
    ingest("data", write(Path("in").resolve(), {"history": finished(1), "log": life(1)}))
    assert rows("data", "select how_many from attention where what = 'Mine'") == [(1,)]
    with open_for_reports(Path("data")) as db:
        reporting.show("resources", sections.fetch(db, "resources"), "table", None)
        html = page.render(db)
    for shown in (capsys.readouterr().out, html):
        assert all(words in shown for words in ("Waits", "10 min", "25.0%", "peak (MiB)"))
    assert "Mine" in html
