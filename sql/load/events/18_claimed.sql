-- Each copy with the job that its own log says it belongs to, if that log can tell.
create or replace temp table claimed as
with sole as (
    select * from log_submissions
    where is_sole
)

select
    copies.*,
    case
        when copies.event_number in (0, 35) and copies.cluster_id > 0 and copies.proc_id > -1000
            then md5_number_lower(
                concat_ws(' ', copies.address, copies.cluster_id, copies.proc_id, epoch_us(copies.event_at))
            )
        when
            (copies.log_key <> 0 and copies.position > sole.position)
            or epoch(copies.event_at) >= epoch(sole.submitted_at) - 60
            then sole.job_key
    end as job_key
from copies
left join sole using (log_key, cluster_id, proc_id)
