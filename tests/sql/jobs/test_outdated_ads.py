from tests.databases import at, rows_of


def ad(stream, attributes, **more):
    return {
        "global_job_id": "ap1#1.0#5",
        "cluster_id": 1,
        "proc_id": 0,
        "owner": "ann",
        "attributes": attributes,
        "stream": stream,
        "position": 0,
    } | more


def test_the_ad_with_more_attributes_is_kept_else_the_later_one():
    assert rows_of("outdated_ads", "stream", job_records=[ad(1, 90, schedd="ap1")], staged_jobs=[ad(2, 20)]) == [2]
    assert rows_of("outdated_ads", "stream", job_records=[ad(1, 90, schedd="ap1")], staged_jobs=[ad(2, 90)]) == [1]


def test_an_ad_without_an_id_gives_way_only_to_a_whole_ad_that_agrees_with_it():
    parts = [ad(2, 5, global_job_id=None), ad(3, 5, global_job_id=None, owner="bob", submitted_at=at(9))]
    assert rows_of("outdated_ads", "stream", job_records=[ad(1, 90, schedd="ap1")], staged_jobs=parts) == [2]
