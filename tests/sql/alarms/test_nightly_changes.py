from tests.databases import DAY, at, rows_of


def test_last_night_is_compared_with_the_median_of_the_nights_before_it():
    counts = {0: 40, 1: 2, 2: 6}
    jobs = [{"ended_at": at(-ago * DAY), "is_dagman": False} for ago, count in counts.items() for _ in range(count)]
    columns = "dimension, measure, last_night, previous_night, norm, is_unusual"
    found = rows_of("nightly_changes", columns, job_records=jobs, newest_records=[{"newest_at": at(0)}])
    assert ("pool", "jobs", 40, 2, 4, True) in found


def test_a_night_is_not_unusual_if_the_week_had_one_like_it():
    counts = {0: 40, 1: 2, 2: 6, 3: 45}
    jobs = [{"ended_at": at(-ago * DAY), "is_dagman": False} for ago, count in counts.items() for _ in range(count)]
    columns = "dimension, measure, last_night, norm, is_unusual"
    found = rows_of("nightly_changes", columns, job_records=jobs, newest_records=[{"newest_at": at(0)}])
    assert ("pool", "jobs", 40, 6, False) in found
