from tests.databases import at, rows_of


def test_a_routed_job_counts_once():
    jobs = [{"global_job_id": "original"}, {"global_job_id": "copy"}]
    assert rows_of("counted_jobs", "global_job_id", job_records=jobs, job_pairs=[{"uncounted_id": "original"}]) == [
        "copy"
    ]


def test_the_filters_find_a_job_by_its_end_its_schedd_and_either_of_its_names():
    jobs = [
        {"cluster_id": 1, "schedd": "ap1", "owner": "portal", "acct_user": "ann", "ended_at": at(0)},
        {"cluster_id": 2, "schedd": "ap2", "owner": "ann", "ended_at": at(10)},
        {"cluster_id": 3, "schedd": "ap2", "owner": "bob"},
    ]
    for variables, clusters in [
        ({"owner": "ann"}, [1, 2]), ({"owner": "portal"}, [1]), ({"schedd": "ap2"}, [2, 3]),
        ({"since": at(10)}, [2]), ({"until": at(0)}, [1]), ({"since": "infinity"}, [3]),
    ]:  # fmt: skip
        assert rows_of("counted_jobs", "cluster_id", variables, job_records=jobs) == clusters, variables
