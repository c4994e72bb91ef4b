-- One row per copy, with the job that its own log says it belongs to, if that log can tell.
-- write: scratch
with sole as (
    select * from log_submissions
    where is_sole
)

select
    copies.*,
    case
        when copies.submitted_from is not null
            then submission_key(copies.submitted_from, copies.cluster_id, copies.proc_id, copies.event_at)
        when
            (copies.log_key <> 0 and copies.position > sole.position)
            or epoch(copies.event_at) >= epoch(sole.submitted_at) - 60
            then sole.job_key
    end as job_key
from copies
left join sole using (log_key, cluster_id, proc_id)
