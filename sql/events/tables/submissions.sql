-- One row per job whose submit event was seen.
-- write: replace by (cluster_id, proc_id) in touched_ids
-- runs before: timelines
-- read back: job_key ubigint, cluster_id bigint, proc_id bigint
-- column job_key: Identifies a logged job within this warehouse.
-- column matched_schedd: The schedd named in the job's ad, if exactly one ad fits this submit event.
with logged as (
    select distinct cluster_id, proc_id, submitted_from as address, event_at as submitted_at
    from touched_copies
    where submitted_from is not null
),

ads as (
    select distinct schedd, cluster_id, proc_id, submitted_at from advertised_jobs
    semi join touched_ids using (cluster_id, proc_id)
    -- This join only adds speed. DuckDB skips stored rows for a join on one key, but not for a join on two.
    semi join touched_ids as same_cluster using (cluster_id)
),

-- Match a submit event with an ad of the same id and time, to learn the name of the schedd at its address. The match is
-- used only if neither the event nor the ad has another.
matched as (
    select logged.*, ads.schedd as matched_schedd
    from logged
    inner join ads using (cluster_id, proc_id)
    where abs(epoch(logged.submitted_at) - epoch(ads.submitted_at)) <= 2
    qualify
        count(*) over (partition by cluster_id, proc_id, logged.address, logged.submitted_at) = 1
        and count(*) over (partition by cluster_id, proc_id, ads.schedd, ads.submitted_at) = 1
),

-- Keep the stored rows of jobs whose events keep_days has deleted, because they cannot be computed again.
frozen as (
    select * from rows_of_jobs('internal.submissions', 'touched_ids') as submissions
    where job_key in (
        select timelines.job_key from internal.timelines
        where timelines.is_frozen
    )
),

keyed as (
    select *, submission_key(address, cluster_id, proc_id, submitted_at) as job_key
    from logged
    left join matched using (cluster_id, proc_id, address, submitted_at)
)

select * from keyed
anti join frozen using (job_key)
union all by name
select * from frozen
