-- One row per batch of like jobs: the same owner, batch name or program, and memory request.
with batches as (
    select
        owner,
        accounting_group,
        -- DAGMan names a batch after the DAG and its own cluster, and the nodes of one DAG are not alike.
        case
            when batch_name is null or regexp_matches(batch_name, '\+\d+$') then parse_filename(executable)
            else batch_name
        end as batch,
        request_memory_mb,
        count(*) as jobs,
        count(memory_usage_mb) as measured_jobs,
        max(memory_usage_mb) as peak_memory_mb,
        sum(wall_seconds) / 3600 as hours
    from internal.sized_jobs
    where not is_memory_request_derived and request_memory_mb is not null
    group by all
)

select
    * exclude (hours),
    -- A fifth above the peak, in steps of 128 MiB.
    (ceil(peak_memory_mb * 1.2 / 128) * 128)::bigint as suggested_memory_mb,
    greatest(request_memory_mb - suggested_memory_mb, 0) / 1024 * hours as saved_memory_gib_hours
from batches
where measured_jobs > 0
order by saved_memory_gib_hours desc, batch asc
