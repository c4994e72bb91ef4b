-- One row per job that has been idle for long, or whose requests no known slot could ever meet.
with idle as (
    select
        *,
        seconds_between(coalesce(status_changed_at, submitted_at), snapshot_at) as idle_seconds,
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
    from queue
    where status = 'idle'
),

-- Grid, local and scheduler jobs are not matched to a slot.
wishes as (
    select distinct requests from idle
    where coalesce(universe not in ('grid', 'local', 'scheduler'), true)
),

shapes as (
    select distinct
        map_from_entries(
            list_transform(resources, lambda item: (item.resource, coalesce(item.slot_total, item.amount)))
        )
            as sizes
    from slots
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
    select requests, arg_min(array_to_string(lacking, ', '), (len(lacking), lacking)) as lacking
    from shortfalls
    group by requests
)

select
    idle.global_job_id,
    idle.schedd,
    idle.cluster_id,
    idle.proc_id,
    idle.owner,
    idle.workflow,
    idle.idle_seconds,
    idle.request_cpus,
    idle.request_memory_mb,
    idle.request_gpus,
    closest.lacking <> '' as is_unmatchable,
    nullif(closest.lacking, '') as lacking
from idle
left join closest using (requests)
cross join internal.state
where closest.lacking <> '' or idle.idle_seconds > state.long_idle_hours * 3600
