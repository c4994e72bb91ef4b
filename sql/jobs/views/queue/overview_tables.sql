-- One row per cell of the overview's site-by-job-type tables. A NULL site or job type is a total.
-- public: yes
-- column site: Where the job runs, or a site at which a pending job may run. NULL is the total.
with sectioned as (
    select
        site,
        job_type,
        jobs,
        case when state in ('running', 'pending', 'removed', 'held', 'unmaterialized') then state else 'other' end
            as section
    from internal.queue_shares
    union all
    select queue_shares.site, queue_shares.job_type, queue_shares.jobs, overview_alerts.alert
    from internal.queue_shares
    inner join internal.overview_alerts using (global_job_id)
    where overview_alerts.alert in ('long_running', 'restarted')
)

select section, site, job_type, fsum(jobs) as jobs
from sectioned
group by section, cube (site, job_type)
