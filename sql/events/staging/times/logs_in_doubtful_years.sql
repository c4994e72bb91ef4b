-- One row per log that has the same jobs as another log, at the same dates and times but in a different year. This
-- happens when a log whose dates have no year is copied in a later year.
-- write: scratch
with twins as (
    select list(stream) as streams
    from copies
    where submitted_from is not null
    group by cluster_id, proc_id, submitted_from, epoch_us(event_at) % 86400000000
    having min(event_at) <> max(event_at) and strftime(min(event_at), '%m%d') = strftime(max(event_at), '%m%d')
)

select distinct unnest(streams) as stream from twins
