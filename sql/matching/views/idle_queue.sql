-- One row per idle job. The column lacking lists the resources of which even the best-fitting slot has too little. It
-- is '' if some slot is large enough, and NULL if no slots are known or the job is not matched to slots.
with idle as (
    select
        *,
        case when usage.deferred_until > snapshot_at then usage.deferred_until end as deferred_until,
        -- A deferred job begins to wait when it is due.
        seconds_between(
            greatest(coalesce(status_changed_at, submitted_at), case
                when usage.deferred_until is not null then least(usage.deferred_until, snapshot_at)
            end),
            snapshot_at
        ) as idle_seconds,
        case
            when usage.rejected_at > snapshot_at - interval 1 hour
                then nullif(regexp_extract(usage.rejection, '^concurrency limit (.+) reached', 1), '')
        end as reached_limit,
        is_negotiated(universe) as is_negotiated,
        list_filter(
            list_concat(
                [
                    { 'resource': 'cpus', 'amount': request_cpus },
                    { 'resource': 'memory', 'amount': request_memory_mb },
                    { 'resource': 'disk', 'amount': request_disk_kb },
                    { 'resource': 'gpus', 'amount': request_gpus }
                ],
                list_transform(other_resources, lambda item: { 'resource': item.resource, 'amount': item.requested })
            ),
            lambda item: item.amount > 0
        ) as requests
    from internal.counted_queue
    where status = 'idle'
),

matched as materialized (
    select
        idle.global_job_id, idle.schedd, idle.cluster_id, idle.proc_id, idle.owner, idle.workflow, idle.universe,
        idle.accounting_group, idle.acct_group, idle.acct_user, idle.desired_sites, idle.snapshot_at, idle.idle_seconds,
        idle.request_cpus, idle.request_memory_mb, idle.request_gpus, idle.is_negotiated, idle.requests,
        idle.deferred_until, idle.reached_limit,
        job_matches.* exclude (stream, position),
        job_matches.stream is not null as has_requirements
    from idle
    left join internal.job_matches using (stream, position)
),

wishes as (
    select distinct requests from matched
    where is_negotiated and (fitting_slots > 0) is not true
),

shapes as (
    select distinct
        map_from_entries(
            list_transform(resources, lambda item: (item.resource, coalesce(item.slot_total, item.amount)))
        )
            as sizes
    from internal.slots
    where slot_type <> 'dynamic' and resources is not null
),

shortfalls as (
    select
        wishes.requests,
        list_transform(
            list_filter(wishes.requests, lambda item: item.amount > coalesce(shapes.sizes[item.resource], 0)),
            lambda item: item.resource
        ) as lacking
    from wishes
    cross join shapes
),

closest as (
    -- For an empty list, DuckDB 1.4 gives NULL and later versions give ''.
    select requests, arg_min(coalesce(array_to_string(lacking, ', '), ''), (len(lacking), lacking)) as lacking
    from shortfalls
    group by requests
)

select
    matched.* exclude (requests),
    case when matched.fitting_slots > 0 then '' when matched.is_negotiated then closest.lacking end as lacking
from matched
left join closest using (requests)
