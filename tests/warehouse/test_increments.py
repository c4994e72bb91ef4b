"""A night works out only what it has changed, and still ends with the sums and the export of one rebuild."""

import os
import random
import shutil
from datetime import date, timedelta
from pathlib import Path

import msgspec
import pyarrow.parquet as pq
import pytest

from condorlake import export, repair
from condorlake.config import Settings
from condorlake.export.relation import Relation
from condorlake.warehouse.connection import FILE_NAME, open_read_only
from condorlake.warehouse.increments import days, kept, spare
from tests.benchmarks.days import Days
from tests.helpers import FIXTURES, SAMPLE, T0, UTC, finished, ingest, life, one, queued, rows, submit, write
from tests.sql.ledger.test_hours_add_up import as_ad, as_epochs, as_log, attempts_of_a_job

pytestmark = pytest.mark.slow

DAY = 86400
CHICAGO = Settings(timezone="America/Chicago")


def rounded(value):
    """A sum's last digits depend on the order of its terms."""
    return float(f"{value:.9g}") if isinstance(value, float) else value


def exported(folder):
    tables = {path.relative_to(folder): pq.read_table(path) for path in folder.glob("*/*")}
    return {
        str(name): sorted(str([*map(rounded, row.values())]) for row in table.to_pylist())
        for name, table in tables.items()
    }


def sums(data, name_of=lambda view: view.name):
    with open_read_only(data) as db:
        found = {view.name: rows(db, f"from internal.{name_of(view)}") for view in kept.views()}
    return {name: sorted(str([*map(rounded, row)]) for row in own) for name, own in found.items()}


def assert_as_one_rebuild(data, settings):
    stepwise = exported(data / "export"), sums(data)
    assert stepwise[1] == sums(data, kept.computed)
    repair.rebuild(data, settings)
    export.export(data, settings, data.with_name("anew"))
    anew = exported(data.with_name("anew"))
    assert [name for name in anew.keys() | stepwise[0].keys() if anew.get(name) != stepwise[0].get(name)] == []
    assert stepwise[1] == sums(data)


def made_up(chance, folder):
    for job in range(5001, 5031):
        attempts = attempts_of_a_job(chance)
        texts = {"log": as_log(job, attempts), "epochs": as_epochs(job, attempts, "g"), "ad": as_ad(job, attempts, "g")}
        write(folder, {f"{kind}.{job}": text for kind, text in texts.items() if text})
    return sorted(folder.iterdir())


@pytest.mark.parametrize("seed", range(int(os.environ.get("CONDORLAKE_FUZZ_EXAMPLES", "120")) // 120))
def test_inputs_in_any_order_over_several_nights(tmp_path, monkeypatch, seed):
    chance, data, pool = random.Random(seed), tmp_path / "data", Days(300)
    monkeypatch.setattr(days, "STRETCH_ROWS", 3000)
    inputs = [
        *SAMPLE.glob("[ehmqu]*/*"),
        *SAMPLE.glob("dags/[fjm]*"),
        *SAMPLE.glob("dags/s*/*.nodes.log"),
        *FIXTURES.glob("faults/jobs/*/*"),
        *made_up(chance, tmp_path / "made"),
        *(path for day in (0, 1, 9) for path in pool.write(tmp_path, day).iterdir()),
    ]
    inputs.sort()
    chance.shuffle(inputs)
    for night in range(4):
        ingest(data, *inputs[night::4], settings=CHICAGO, timezone="UTC")
        if night != 2:  # an export may be left out
            export.export(data, CHICAGO)
    assert_as_one_rebuild(data, CHICAGO)


def _held(cluster, seen):
    started = {"JobCurrentStartDate": T0 - 20 * DAY, "JobStartDate": T0 - 20 * DAY, "QDate": T0 - 21 * DAY}
    return queued(cluster, JobStatus=5, HoldReasonCode=13, HoldReason="no input", ServerTime=seen, **started)


def _ran(cluster, day, **more):
    times = {"QDate": T0 + day * DAY, "JobStartDate": T0 + day * DAY + 10, "CompletionDate": T0 + day * DAY + 110}
    return finished(cluster, RemoteWallClockTime=100, RequestMemory=100, **times | more)


def test_a_new_record_changes_the_old_days_of_its_job_and_no_others(tmp_path, monkeypatch):
    data, written, write_files = tmp_path / "data", set(), Relation._write_shown
    first = {
        "history": _ran(1, -30) + _ran(2, -40) + _ran(9, 0),
        "log": life(3, start=-10 * DAY, code=1, node="A") + submit(4, -50 * DAY),
        "queue": _held(5, T0) + _held(6, T0),
    }
    ingest(data, write(tmp_path / "1", first))
    export.export(data, UTC)
    original = data / "export/job_attempts/2026-01-30.parquet"
    assert original.exists()
    second = {
        "history": _ran(7, 1, schedd="ce", SubmitterGlobalJobId=f"ap1#1.0#{T0 - 30 * DAY}"),
        "queue": _held(5, T0 + DAY) + queued(10, ServerTime=T0 + DAY),
    }
    write(tmp_path / "1", {"log": first["log"] + life(8, start=DAY, node="A")})
    ingest(data, tmp_path / "1", write(tmp_path / "2", second))

    def noting(self, **options):
        shown = write_files(self, **options)
        written.update((self._folder.name, name) for name in shown)
        return shown

    with monkeypatch.context() as watched:
        watched.setattr(Relation, "_write_shown", noting)
        export.export(data, UTC)
    ago = {count: str(date(2026, 3, 1) - timedelta(count)) for count in (10, 20, 30, 40, 50)}
    # The original of a forwarded job no longer counts, a node's job was replanned, and a held job has left the queue.
    assert not original.exists()
    assert written >= {("job_delays", ago[10]), ("transfers", ago[20])}
    assert not {day for _, day in written} & {ago[40], ago[50]}
    assert_as_one_rebuild(data, UTC)


def test_the_log_of_an_original_takes_its_copy_out_of_another_days_sums(tmp_path):
    copy = _ran(7, 3, schedd="ce", SubmitterGlobalJobId=f"ap1#1.0#{T0}")
    ingest("data", write(tmp_path / "1", {"history": _ran(1, 0) + copy, "log": submit(7, 3 * DAY, host="ce")}))
    assert rows("data", "select jobmanager, submitted from jobmanager_summary") == [("ce", 1)]
    ingest("data", write(tmp_path / "2", {"log": submit(1, 0)}))
    assert rows("data", "select jobmanager, submitted from jobmanager_summary") == [("ap1", 1)]


def test_sums_kept_by_day_follow_the_zone_the_narrowing_and_the_settings(tmp_path):
    data, query = tmp_path / "data", "select day::varchar, core_hours from usage_daily order by 1"
    job = finished(1, JobStartDate=T0 + 10 * 3600, CompletionDate=T0 + 14 * 3600, RemoteWallClockTime=4 * 3600)
    ingest(data, folder := write(tmp_path / "in", {"history": job}))
    for statement, hours in {
        "select 1": [("2026-03-01", 2), ("2026-03-02", 2)],
        "set timezone = 'America/Chicago'": [("2026-03-01", 4)],
        "set variable since = '2026-03-02'": [("2026-03-02", 2)],
        "set variable since = '2026-03-01 23:00'": [("2026-03-01", 1), ("2026-03-02", 2)],
        "set variable until = '2026-03-01 23:59:59.999999'": [("2026-03-01", 2)],
        "set variable until = '2026-03-01 22:59:59.999999'": [("2026-03-01", 1)],
        "set variable owner = 'bob'": [],
    }.items():
        with open_read_only(data) as db:
            db.execute(statement)
            assert rows(db, query) == hours, statement
    assert "internal.attempts" not in one(data, "explain from usage_daily")[1]
    ingest(data, folder, settings=msgspec.structs.replace(UTC, timezone="Asia/Tokyo"))
    assert rows(data, query) == [("2026-03-02", 4)]


def night(number):
    ingest("data", write(Path("in"), {f"history.{number}": finished(number, Cmd=f"/bin/program{number}")}))
    assert one("data", "select count(*) from jobs") == number
    return Path("data", FILE_NAME).stat().st_ino


@pytest.mark.skipif(not hasattr(spare.fcntl, "F_SETLEASE"), reason="only Linux tells whether a file is open")
def test_two_files_take_turns_unless_someone_still_has_the_older():
    first, second = night(1), night(2)
    assert (night(3), night(4)) == (first, second)

    with open_read_only(Path("data")) as reader:
        night(5)
        assert night(6) != second
        assert one(reader, "select count(*), max(executable) from jobs") == (4, "/bin/program4")

    os.link(Path("data", FILE_NAME), "backup")
    before = shutil.copy("backup", "copy")
    night(7)
    night(8)
    assert Path("backup").read_bytes() == Path(before).read_bytes()

    Path("data", spare.FILE_NAME).chmod(0o600)
    Path("data", spare.FILE_NAME).write_text("damaged")
    night(9)
    repair.redact(Path("data").resolve(), UTC)
    assert not Path("data", spare.FILE_NAME).exists()
