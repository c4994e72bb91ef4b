-- Whether a cluster is `first_one`, or lies between that and `last_one` if that is not NULL. True if both are NULL.
create macro is_of_clusters(its_cluster, first_one, last_one) as
(first_one is null or its_cluster between first_one::bigint and coalesce(last_one, first_one)::bigint)
