from tests.databases import HOUR, at, rows_of


def test_the_period_keeps_the_samples_within_it_and_at_both_ends():
    shares = [{"sampled_at": at(hours * HOUR)} for hours in range(5)]
    found = rows_of("fair_share", "sampled_at", {"since": at(HOUR), "until": at(3 * HOUR)}, share_records=shares)
    assert found == [at(HOUR), at(2 * HOUR), at(3 * HOUR)]
