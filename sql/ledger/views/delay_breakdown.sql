-- One row per site, execute host, owner, group, size of request or day: how long attempts waited and ran there,
-- whatever their outcome.
-- public: yes
-- personal: label unless dimension in ('pool', 'site', 'day', 'execute_host', 'size')
-- column dimension: site, execute_host, owner, acct_group, size or day.
with keyed as (
    select
        unnest(['site', 'execute_host', 'owner', 'acct_group', 'size', 'day']) as dimension,
        unnest([
            site, execute_host, owner, coalesce(acct_group, case when owner is not null then 'no group' end),
            size_of(cores, gpus, memory_mb), started_at::date::varchar
        ]) as label,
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
