"""job_attribute gives what the ad has, however the name is written and wherever it stands."""

from tests.helpers import SAMPLE, finished, one, rows


def test_the_first_line_other_cases_repeats_and_look_alikes(load):
    ads = [
        'AAA.b = "first line"\n' + finished(1),
        'aaa.B = 1\nOther = 2\nAAA.B = "the last counts"\n' + finished(2),
        'MyAAA.b = 1\nAAAxb = 2\nAAA.b2 = 3\nNote = "AAA.b = 4"\n' + finished(3),
        "Other = 2\naaa.b = a + b\n" + finished(4),
        "Other = 2\nOther = 3\n" + finished(5),
    ]
    db = load(history="".join(ads))
    query = "select value from job_attribute(?) order by global_job_id"
    assert rows(db, query, "aAa.B") == [('"first line"',), ('"the last counts"',), (None,), ("a + b",), (None,)]
    for name in ("", ".*", "(", "*** Offset", "o'k"):
        assert rows(db, query, name) == [(None,)] * 5, name


def test_it_agrees_with_the_files_and_with_job_ads(sample_data):
    lines = [line for path in SAMPLE.glob("history/*/history*") for line in path.read_text().splitlines()]
    for name in ("Requirements", "LastRemoteHost", "TransferInputStats"):
        written = sorted(line.partition(" = ")[2] for line in lines if line.startswith(f"{name} = "))
        found = rows(sample_data, "select value from job_attribute(?) where value is not null", name.upper())
        assert written and sorted(value for (value,) in found) == written
        differing = "from job_attribute($1) full join job_ads using (global_job_id) where value is distinct from ad[$1]"
        assert one(sample_data, f"select count(*) {differing}", name.lower()) == 0
