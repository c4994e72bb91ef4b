"""Random series of what happens to a data folder, and of how much of each file a night finds written."""

import os
import random
import shutil
from dataclasses import dataclass, field

import duckdb
import pytest

from condorlake import export, repair
from condorlake.config import Settings, Source, Warehouse
from condorlake.errors import Failure
from condorlake.lake import upkeep
from condorlake.warehouse.increments import waves
from tests.helpers import DATA_RELATIONS, UTC, contents, ingest, one, rows, write
from tests.lake.centre import Centre
from tests.lake.growing_files import CLOCK_CHANGES, final_files
from tests.lake.random_files import Files

pytestmark = pytest.mark.slow
SERIES = int(os.environ.get("CONDORLAKE_FUZZ_EXAMPLES", "120")) // 30
STEPS = 26


@dataclass
class Truth:
    jobs: set = field(default_factory=set)
    dags: dict = field(default_factory=dict)  # by DAGMan's cluster: its folder, and whether it has failed yet

    def copy(self):
        return Truth(set(self.jobs), dict(self.dags))


class Site(Files):
    def __init__(self, work, rng):
        super().__init__(write(work / "in", {}), rng)
        self.work, self.data = work, work / "data"
        self.committed, self.backups = Truth(), []

    def night(self):
        ingest(self.data, self.folder)
        self.committed.jobs |= self.jobs
        self.committed.dags = dict(self.dags)
        self.check()

    def back_up(self):
        self.backups.append(
            (shutil.copytree(self.data / "lake", self.work / f"b{self.number()}"), self.committed.copy())
        )

    def restore(self):
        if not self.backups:
            return
        backup, truth = self.rng.choice(self.backups)
        shutil.rmtree(self.rng.choice([self.data, self.data / "lake"]))
        shutil.copytree(backup, self.data / "lake")
        self.committed = truth.copy()
        try:
            self.night()
        except Failure as refusal:
            assert "condorlake rebuild" in str(refusal)
            repair.rebuild(self.data, UTC)
            self.check()

    def rebuild(self):
        before = contents(self.data)
        self.rng.choice([repair.rebuild, repair.rebuild, repair.redact])(self.data, UTC)
        assert contents(self.data) == before

    def check(self):
        jobs = sorted(self.committed.jobs)
        assert rows(self.data, "select cluster_id from jobs join job_ads using (global_job_id) order by 1") == [
            (job,) for job in jobs
        ]
        assert rows(self.data, "select cluster_id, count(*) from events group by 1 order by 1") == [
            (job, 3) for job in jobs
        ]
        runs = rows(
            self.data,
            "select dagman_cluster_id, parse_filename(parse_dirpath(dag_path)), status = 'failed', blocked_nodes from dag_runs order by 1",
        )
        assert runs == [(cluster, *run, int(run[1])) for cluster, run in sorted(self.committed.dags.items())]


@pytest.mark.parametrize("seed", range(SERIES))
def test_nothing_committed_is_lost_or_doubled_and_a_rebuild_gives_the_same_rows(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(upkeep, "COMPACT_AFTER_BATCHES", rng.choice((1, 2, 3)))
    # Some files are too large to merge, so merging changes the order of the others.
    monkeypatch.setattr(upkeep, "_SMALL_TEXT_BYTES", rng.choice((400, 700, 1 << 20)))
    monkeypatch.setattr(waves, "WAVE_BYTES", dict.fromkeys(waves.WAVE_BYTES, rng.choice((900, 1 << 20))))
    site = Site(tmp_path, rng)
    for step in (site.jobs_end, site.dag_starts, site.night, site.back_up):
        step()
    weights = {
        site.night: 7, site.jobs_end: 5, site.rotate: 2, site.delete_a_rotation: 1, site.dag_starts: 1, site.dag_fails: 2,
        site.dag_moves: 3, site.back_up: 2, site.restore: 2, site.rebuild: 1,
    }  # fmt: skip
    for step in (*rng.choices(list(weights), list(weights.values()), k=STEPS), site.night, site.rebuild):
        step()


@pytest.mark.parametrize("seed", range(SERIES))
def test_a_centre_of_three_access_points_has_the_rows_of_one_machine_that_reads_everything(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(upkeep, "COMPACT_AFTER_BATCHES", rng.choice((1, 2, 5)))
    centre = Centre(tmp_path, rng)
    weights = {centre.night: 8, centre.rebuild: 1, centre.forget: 2 * (seed % 2)}
    for own in centre.points:
        for step in (own.jobs_end, own.dag_starts, own.night, own.back_up):
            step()
        weights |= {
            own.night: 7, own.jobs_end: 5, own.rotate: 2, own.delete_a_rotation: 1, own.dag_starts: 1, own.dag_fails: 2,
            own.dag_moves: 2, own.back_up: 1, own.restore: 2, own.redact: 0.3, own.send_all: 4, own.send_some: 3,
            own.forget: 0.5 * (seed % 4 > 1),
        }  # fmt: skip
    for step in rng.choices(list(weights), list(weights.values()), k=4 * STEPS):
        step()
    for own in centre.points:
        own.night()
        own.send_all()
    centre.night()
    centre.compare_with_one_machine()
    centre.rebuild()


@pytest.mark.parametrize("seed", range(SERIES))
def test_files_that_grow_at_their_own_pace_give_the_rows_of_one_reading_and_of_a_rebuild(tmp_path, seed):
    rng, folder, data = random.Random(seed), tmp_path / "in", tmp_path / "data"
    zone, changes_at = CLOCK_CHANGES[seed % len(CLOCK_CHANGES)]
    # The jobs are of long ago, so each leaves the window as soon as its log shows it ended.
    window = Warehouse(keep_days=30 if seed % 2 == 0 else None)
    settings = Settings(timezone=zone, sources=(Source(str(folder), timezone="UTC"),), warehouse=window)
    files, nights = final_files(rng, changes_at), 5
    written = {name: [*sorted(rng.choices(stops, k=nights - 1)), len(text)] for name, (text, stops) in files.items()}
    for night in range(nights):
        write(folder, {name: text[: written[name][night]] for name, (text, _) in files.items()})
        ingest(data, folder, settings=settings)
        export.export(data, settings, selection=export.Selection(["jobs", "usage_daily"]))

    relations = [*DATA_RELATIONS, "usage_daily", "site_health", "dag_executions"]
    by_nights = contents(data, relations, rounded=True)
    for table, total in (("jobs", "count(*)"), ("usage_daily", "sum(core_hours)")):
        [(exported,)] = duckdb.sql(f"select {total} from '{data}/export/{table}/*.parquet'").fetchall()
        stored = one(data, f"select {total} from {table.replace('usage_daily', 'internal.usage_daily_computed')}")
        assert exported == pytest.approx(stored, abs=1e-6)
    ingest(tmp_path / "at once", folder, settings=settings)
    assert contents(tmp_path / "at once", relations, rounded=True) == by_nights
    repair.rebuild(data, settings)
    assert contents(data, relations, rounded=True) == by_nights
