"""Each condition under which the lake deletes a file that a checkpoint replaced."""

import shutil
from pathlib import Path

import pytest

from condorlake import data_folder
from condorlake.errors import Failure
from condorlake.lake import audit, upkeep
from condorlake.lake.store import Lake
from tests.helpers import finished, ingest, one, write

pytestmark = pytest.mark.slow

DATA = Path("data")
LAKE = Lake(DATA / "lake")


def night(number, data=DATA):
    ingest(data, write(Path(f"in{number}").absolute(), {"history": finished(number)}))


def compact(loaded_through):
    upkeep.compact(*data_folder.open_lake(DATA.absolute()), loaded_through)


def test_merged_files_stay_while_the_published_warehouse_lists_them():
    night(1)
    night(2)
    compact(2)
    data_folder.open_lake(DATA.absolute())  # a run that is killed before it publishes
    assert one(DATA, "select count(ad) from job_ads") == 2


def test_an_earlier_manifest_of_another_lake_proves_nothing_spare():
    night(1)
    compact(1)
    night(2)
    night(9, "other")
    theirs = Lake(Path("other/lake"))
    for name in ("manifests", "ads"):
        shutil.copytree(theirs.root / name, LAKE.root / name, dirs_exist_ok=True)
    with pytest.raises(Failure, match="named by no manifest"):
        night(3)
    assert theirs.parquet_files() < LAKE.parquet_files()


def test_a_file_that_was_given_up_and_is_then_restored_is_not_spare():
    night(1)
    shutil.copytree(LAKE.manifests, "backup")
    lake, contents = data_folder.open_lake(DATA.absolute())
    [part] = contents.state.parts
    upkeep.give_up(lake, contents, [part], [])
    lake.begin(contents)
    shutil.copytree("backup", LAKE.manifests, dirs_exist_ok=True)
    audit.delete_spare(lake, contents, audit.examine(lake, contents), contents.state.batch)
    assert lake.parquet_files() == {part.file}


def test_an_older_warehouse_is_not_extended_by_a_file_that_it_holds_part_of():
    ingest(DATA, write(Path("in1").absolute(), {"history": finished(1, ExitCode="no number")}))
    shutil.copytree(DATA, "older", ignore=shutil.ignore_patterns("lake"))
    night(2)
    compact(2)
    shutil.copytree("older", DATA, dirs_exist_ok=True)
    night(3)
    assert one(DATA, "select (select count(*) from jobs), (select count(*) from ingest_issues)") == (3, 1)


def test_a_file_that_an_unknown_run_wrote_is_not_taken_for_abandoned():
    night(1)
    night(9, "other")
    shutil.copytree("other/lake/ads", LAKE.root / "ads", dirs_exist_ok=True)
    with pytest.raises(Failure, match="named by no manifest"):
        night(2)
    assert len(LAKE.parquet_files()) == 2
