-- One row per job that is a routed or forwarded copy of another, with the id that the original has in its own queue.
-- write: replace by (cluster_id, proc_id) in new_ad_ids
with named as (
    select cluster_id, proc_id, unnest([split_part(submitter_job_id, '#', -2), routed_from]) as original
    from pairable_ads
    semi join new_ad_ids using (cluster_id, proc_id)
    -- This join only adds speed. DuckDB skips stored rows for a join on one key, but not for a join on two.
    semi join new_ad_ids as same_cluster using (cluster_id)
    where submitter_job_id is not null or routed_from is not null
)

select distinct
    cluster_id,
    proc_id,
    try_cast(split_part(original, '.', 1) as bigint) as from_cluster,
    try_cast(split_part(original, '.', 2) as bigint) as from_proc
from named
where original is not null
