-- One row per log that has the same jobs as another, at the same times of another year. That happens to a log without
-- years that was copied in a later year.
-- write: scratch
with twins as (
    select list(stream) as streams
    from copies
    where submitted_from is not null
    group by cluster_id, proc_id, submitted_from, epoch_us(event_at) % 86400000000
    having min(event_at) <> max(event_at) and strftime(min(event_at), '%m%d') = strftime(max(event_at), '%m%d')
)

select distinct unnest(streams) as stream from twins
