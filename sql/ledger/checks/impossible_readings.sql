-- One row per schedd and kind of impossible value (CPU time or wall time) in its jobs' records. Such values are not
-- used when hours are added up.
-- check: warn
with readings as (
    select
        schedd,
        dated_at,
        cluster_id || '.' || proc_id as job_id,
        case
            when has_impossible_cpu then 'more CPU time than five times their slot could give; it counts as unmeasured'
            else 'a wall time that is negative, or a year longer than the job lived; their dates count instead'
        end as what
    from internal.attempts
    where has_impossible_cpu or has_impossible_time
)

select
    'value' as kind,
    'value_impossible' as code,
    min(dated_at) as first_seen_at,
    concat('schedd:', coalesce(schedd, 'unknown')) as path,
    printf('%d attempts, such as one of job %s, have %s', count(*), min(job_id), what) as reason
from readings
group by schedd, what
