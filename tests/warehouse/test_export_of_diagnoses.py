"""A large job_diagnoses is exported in ranges of clusters, and a range only when one of its rows may have changed."""

from pathlib import Path

import pytest

from condorlake.export import Selection, export
from condorlake.export.relation import Relation
from tests.helpers import T0, UTC, cli, life, queued, rows, write
from tests.morning import ran

DAY = 86400


def ended(cluster, code, second, host="n1", proc=0):
    return ran(cluster, proc, T0 + second, seconds=5, ExitCode=code, LastRemoteHost=f"slot1@{host}", Cmd="run.sh")


@pytest.mark.slow
def test_the_files_hold_the_view_night_after_night(edit, monkeypatch):
    edit("sql/diagnosis/views/job_diagnoses_parts.sql", "100000", "3")
    worked_out, write_shown = [], Relation._write_shown
    monkeypatch.setattr(
        Relation, "_write_shown", lambda self, **more: worked_out.append(1) or write_shown(self, **more)
    )

    def night(text):
        worked_out.clear()
        cli("ingest", write(Path("in"), {f"night{len(list(Path('in').glob('*')))}": text}), "--timezone", "UTC")
        export(Path("data").resolve(), UTC, selection=Selection(["job_diagnoses"]))
        found = rows("data", "from job_diagnoses order by all")
        assert found and rows("data", "from 'data/export/job_diagnoses/*.parquet' order by all") == found
        return len(worked_out), len(list(Path("data/export/job_diagnoses").iterdir()))

    assert (
        night(ended(1, 1, 0) + ended(5000, 1, 0)) == (1, 1) and Path("data/export/job_diagnoses/all.parquet").exists()
    )
    assert night("".join(ended(first + n, 1, DAY, f"n{n}") for first in (10, 5010, 9010) for n in range(2))) == (3, 3)
    # A sibling that succeeds, a log's events, and a hold that comes and goes each touch one range.
    assert night(ended(5000, 0, 4 * DAY, proc=1)) == (1, 3)
    assert night(life(9020, code=1, start=4 * DAY)) == (1, 3)
    assert night(queued(20, JobStatus=5, HoldReason="why", ServerTime=T0 + 5 * DAY))[0] <= 2
    assert night(queued(20, ServerTime=T0 + 6 * DAY))[0] <= 2

    # An incident that is found only now covers a job that was exported as its owner's fault.
    advice = "select advice like '%on bad while%' from 'data/export/job_diagnoses/*.parquet' where cluster_id = 2000"
    night(ended(2000, 1, 9 * DAY, "bad"))
    assert rows("data", advice) == [(False,)]
    night(
        "".join(
            ended(20_000 + n, int(n < 40), 9 * DAY + 20 * (n % 40), "bad" if n < 40 else f"n{n % 5}")
            for n in range(100)
        )
    )
    assert rows("data", advice) == [(True,)]


@pytest.mark.slow
def test_a_long_incident_does_not_excuse_a_program_that_failed_before_it(edit):
    """Bob's earlier failures arrive late, in another range of clusters, and days before his failure on the bad host."""
    edit("sql/diagnosis/views/job_diagnoses_parts.sql", "100000", "100")

    def job(cluster, code, second, host, owner):
        return ran(
            cluster, 0, T0 + second, seconds=5, ExitCode=code, LastRemoteHost=f"slot1@{host}", Cmd="run.sh", Owner=owner
        )

    def night(name, jobs):
        cli("ingest", write(Path("in"), {name: "".join(jobs)}), "--timezone", "UTC")
        export(Path("data").resolve(), UTC, selection=Selection(["job_diagnoses"]))

    for day in range(1, 7):
        jobs = [
            job(day * 2048 + n, int(n < 48), day * DAY + 1800 * (n % 48), "bad" if n < 48 else f"n{n % 5}", f"u{n % 3}")
            for n in range(144)
        ]
        night(f"night{day}", jobs + [job(90_000, 1, day * DAY + 900, "bad", "bob")] * (day == 5))
    remedy = "select remedy from 'data/export/job_diagnoses/*.parquet' where cluster_id = 90000"
    assert rows("data", remedy) == [("retry",)]
    night("late", [job(n, 1, DAY - 3600, "n1", "bob") for n in range(1, 4)])
    assert rows("data", remedy) == [("fix_program",)]
