-- One row per job that has one of the ids in changed_ids, and to which an event with that id could therefore belong. A
-- job is known from its submit event, from its ad, or from both.
-- write: scratch
with logged as (
    select submissions.* exclude (matched_schedd), schedd_addresses.schedd
    from rows_of_jobs('internal.submissions', 'changed_ids') as submissions
    inner join internal.schedd_addresses using (address)
),

ads as (
    select
        global_job_id,
        cluster_id,
        proc_id,
        min(schedd) as schedd,
        min(submitted_at) as submitted_at,
        min(started_at) as started_at,
        max(ended_at) as ended_at,
        max(seen_at) as seen_at,
        min(owner) as owner,
        -- A job can be moved to another group while it is queued.
        arg_max(acct_user, (ended_at is not null, seen_at, acct_user)) as acct_user,
        arg_max_null(acct_group, (ended_at is not null, seen_at, acct_group)) as acct_group,
        min(success_exit_code) as success_exit_code,
        arg_max(site, (ended_at is not null, seen_at, site)) as site,
        min(dagman_cluster_id) as dagman_cluster_id
    from advertised_jobs
    semi join changed_ids using (cluster_id, proc_id)
    -- This join only adds speed. DuckDB skips stored rows for a join on one key, but not for a join on two.
    semi join changed_ids as same_cluster using (cluster_id)
    group by global_job_id, cluster_id, proc_id
),

-- Pair each submit event with its job's ad. The event may come at any time in the job's life, because a job that is
-- materialized late is logged long after its QDate.
pairs as (
    select logged.job_key, ads.global_job_id
    from logged
    inner join ads using (schedd, cluster_id, proc_id)
    where
        epoch(logged.submitted_at)
        between epoch(ads.submitted_at) - 5 and coalesce(epoch(ads.ended_at), epoch(ads.seen_at)) + 5
    qualify
        row_number() over (partition by logged.job_key order by ads.submitted_at desc) = 1
        and row_number() over (partition by ads.global_job_id order by logged.submitted_at asc) = 1
)

select
    coalesce(logged.job_key, md5_number_lower(ads.global_job_id)) as job_key,
    coalesce(logged.schedd, ads.schedd) as schedd,
    coalesce(logged.cluster_id, ads.cluster_id) as cluster_id,
    coalesce(logged.proc_id, ads.proc_id) as proc_id,
    coalesce(logged.submitted_at, ads.submitted_at) as submitted_at,
    ads.submitted_at as cluster_submitted_at,
    logged.address,
    ads.* exclude (schedd, cluster_id, proc_id, submitted_at)
from logged
left join pairs using (job_key)
full join ads on pairs.global_job_id = ads.global_job_id
