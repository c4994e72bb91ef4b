-- The chosen job's last ad, as the lake holds it.
with places as (
    select stream, position, null as snapshot_at from internal.job_records
    where global_job_id = struct_extract($job, 'global_job_id')
    union all
    select stream, position, snapshot_at from internal.queue_records
    where global_job_id = struct_extract($job, 'global_job_id')
    order by snapshot_at desc nulls first
    limit 1
)

select regexp_replace(lake_ads.text, '(?m)^\*\*\*.*\n', '') as text
from places
inner join internal.lake_ads using (stream, position)
