-- One row per site, execute host, owner or day: how long attempts waited and ran there, whatever their outcome.
-- public: yes
-- personal: label unless dimension in ('pool', 'site', 'day', 'execute_host')
with keyed as (
    select
        unnest(['site', 'execute_host', 'owner', 'day']) as dimension,
        unnest([site, execute_host, owner, started_at::date::varchar]) as label,
        pending_seconds,
        run_seconds
    from internal.job_attempts
    where universe is distinct from 'scheduler'
)

select
    dimension,
    coalesce(label, 'unknown') as label,
    count(*) as attempts,
    median(pending_seconds) as pending_median_seconds,
    quantile_cont(pending_seconds, 0.9) as pending_p90_seconds,
    quantile_cont(pending_seconds, 0.95) as pending_p95_seconds,
    median(run_seconds) as run_median_seconds,
    quantile_cont(run_seconds, 0.9) as run_p90_seconds,
    quantile_cont(run_seconds, 0.95) as run_p95_seconds
from keyed
group by all
