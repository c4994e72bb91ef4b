import pytest

from condorlake.parsers import rotations

ONE_ROTATION = [".old", ".1", ".12.gz", ".20260301T120000", ".20260301T120000.zstd", "-20260301", "-2026030112.xz"]


@pytest.mark.parametrize("suffix", ["", ".gz", *ONE_ROTATION])
def test_every_file_of_a_log_leads_back_to_it(suffix):
    assert rotations.without_rotation(f"/log.1/EventLog{suffix}") == "/log.1/EventLog"
    assert rotations.is_file_of("EventLog", f"EventLog{suffix}")
    assert rotations.is_pool_log(f"/log/EventLog{suffix}")


def test_a_rotation_can_be_rotated_again():
    assert rotations.rotated_from("EventLog.old.1.gz") == "EventLog.old"
    assert rotations.without_rotation("EventLog.old.1.gz") == "EventLog"


@pytest.mark.parametrize("name", ["EventLog2", "EventLog-2", "EventLog.lock", "EventLog.1.txt"])
def test_other_names_are_other_logs(name):
    assert rotations.without_rotation(name) == name
    assert not rotations.is_file_of("EventLog", name)
