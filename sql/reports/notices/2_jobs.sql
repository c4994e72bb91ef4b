-- Held and failed jobs of which their owner has not been told, by batch and cause.
-- layout: own
with diagnosed as (
    select * from job_diagnoses_of(null) as own
    where
        remedy not in ('resume', 'wait') and mending.fault <> 'with_dag'
        -- A DAG's held jobs are told here too, so that one command can mend those of many nodes.
        and (is_queued or not exists (
            select 1 from internal.dagman_attempts as nodes
            where nodes.node = own.node and nodes.cluster_id = own.cluster_id
        ))
),

candidates as ( -- noqa: ST03
    select
        diagnosed.*,
        case when diagnosed.is_queued then 'held' else 'failed' end as topic,
        case when diagnosed.is_queued then diagnosed.known_at else diagnosed.failed_at end as news_at
    from diagnosed
    -- The removal of a held job is no news if its batch's holds were told after it was submitted.
    anti join notice_records as told
        on
            diagnosed.cause = 'held' and not diagnosed.is_queued and told.topic = 'held' and told.sent_at is not null
            and diagnosed.owner = told.owner and diagnosed.remedy = told.remedy
            and diagnosed.batch is not distinct from told.batch
            and epoch(told.data_at) >= try_cast(split_part(diagnosed.global_job_id, '#', -1) as bigint)
),

due as ( -- noqa: ST03
    select * from untold('candidates', 'notice_records')
),

causes as materialized (
    select *, row_number() over () as place from grouped_diagnoses('due', 'batch')
),

hit as (
    select place, unnest(members, recursive := true) from causes
),

spent as (
    select hit.place, sum(attempts.cores * attempts.slot_seconds) / 3600 as core_hours
    from internal.attempts
    inner join hit using (cluster_id, proc_id, global_job_id)
    group by hit.place
)

select
    causes.* exclude (members, place),
    spent.core_hours,
    case when causes.is_queued then seconds_between(causes.first_failed_at, causes.known_at) end as waited_seconds
from causes
left join spent using (place)
order by causes.jobs desc, causes.cluster_id asc, causes.proc_id asc
