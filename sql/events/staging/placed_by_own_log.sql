-- One row per copy of an event, with the job that it belongs to according to its own log. If that log does not show the
-- job, job_key is NULL.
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
