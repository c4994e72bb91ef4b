from tests.databases import HOUR, at, rows_of


def test_only_each_pools_latest_sample_counts_and_only_while_it_is_fresh():
    samples = [("a", 0), ("a", -HOUR), ("b", -35 * HOUR), ("stale", -37 * HOUR)]
    shares = [{"pool": pool, "sampled_at": at(when)} for pool, when in samples]
    found = rows_of("current_shares", "pool, sampled_at", share_records=shares, newest_records=[{"newest_at": at(0)}])
    assert found == [("a", at(0)), ("b", at(-35 * HOUR))]
