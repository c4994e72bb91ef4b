-- Held and failed jobs of which their owner has not been told, by batch and cause.
-- layout: own
with candidates as ( -- noqa: ST03
    select
        *,
        case when cause = 'held' then 'held' else 'failed' end as topic,
        case when is_queued then known_at else failed_at end as news_at
    from internal.plain_diagnoses
    where remedy not in ('resume', 'wait') and mending.fault <> 'with_dag'
),

due as ( -- noqa: ST03
    select * from untold('candidates', 'notice_records')
),

causes as materialized (
    select *, row_number() over () as place from grouped_diagnoses('due', 'batch')
),

hit as (select place, unnest(members, recursive := true) from causes),

spent as (
    select hit.place, sum(attempts.cores * attempts.slot_seconds) / 3600 as core_hours
    from internal.attempts
    inner join hit
        using (cluster_id, proc_id, global_job_id)
    group by hit.place
)

select
    causes.* exclude (members, place),
    spent.core_hours,
    case when causes.is_queued then seconds_between(causes.first_failed_at, causes.known_at) end as waited_seconds
from causes
left join spent using (place)
order by causes.jobs desc, causes.cluster_id asc, causes.proc_id asc
