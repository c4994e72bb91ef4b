from tests.databases import HOUR, at, rows_of


def test_each_kind_of_hours_is_split_at_midnight():
    attempt = {
        "slot_started_at": at(11 * HOUR), "slot_ended_at": at(15 * HOUR), "slot_seconds": 4 * HOUR,
        "cores": 8, "gpus": 2, "memory_mb": 4096, "cpu_seconds": 20 * HOUR, "is_estimate": False,
    }  # fmt: skip
    columns = "day::varchar, core_hours, gpu_hours, cpu_hours, memory_gib_hours, estimated_core_hours"
    assert rows_of("usage_daily", columns, attempts=[attempt]) == [
        ("2026-03-01", 8, 2, 5, 4, 0),
        ("2026-03-02", 24, 6, 15, 12, 0),
    ]
    assert rows_of("usage_daily", "core_hours", {"until": at(13 * HOUR - 1e-6)}, attempts=[attempt]) == [8, 8]
