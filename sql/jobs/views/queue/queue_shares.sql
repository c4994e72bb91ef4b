-- One row per queued job or job factory and site at which it is counted. A job that may run at several sites is split
-- equally among them in the column jobs, and counts in full at each in eligible_jobs.
with placed as (
    select
        *,
        case when status = 'idle' then 'pending' else coalesce(status, 'unknown') end as state,
        -- A job that is idle again still names the site of its last attempt. Ignore that, as it may run elsewhere next.
        case
            when status not in ('idle', 'unmaterialized') and site is not null then [site]
            when status <> 'running' and len(desired_sites) > 0 then desired_sites
            when len(desired_sites) = 1 then desired_sites
            else ['unknown']
        end as sites,
        case when status = 'unmaterialized' then unmaterialized_jobs else 1 end as eligible_jobs
    from internal.counted_queue
)

select
    global_job_id,
    state,
    unnest(sites) as site,
    coalesce(job_type, 'unknown') as job_type,
    eligible_jobs / len(sites) as jobs,
    eligible_jobs
from placed
where eligible_jobs > 0
