-- One row per log without years whose jobs another log has at the same time of another year.
with twins as (
    select cluster_id, proc_id, unnest(list(job_key)) as job_key
    from internal.submissions
    group by cluster_id, proc_id, address, epoch_us(submitted_at) % 86400000000
    having count(*) > 1 and count(distinct strftime(submitted_at, '%m%d')) = 1
)

select distinct
    'value' as kind,
    streams.path,
    'its dates have no year, and another log has the same jobs in another year, so they count twice;'
    || ' set year for this source' as reason
from internal.event_copies
semi join twins using (cluster_id, proc_id, job_key)
inner join internal.streams using (stream)
where event_copies.event_number = 0 and event_copies.wall_time < timestamp '1905-01-01'
