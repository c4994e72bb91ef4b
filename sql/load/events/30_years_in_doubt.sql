-- A log without years that was copied in a later year takes that year, and its jobs are then not recognised.
insert into internal.issues by name
with twins as (
    select list(stream) as streams
    from copies
    where submitted_from is not null
    group by cluster_id, proc_id, submitted_from, epoch_us(event_at) % 86400000000
    having min(event_at) <> max(event_at) and strftime(min(event_at), '%m%d') = strftime(max(event_at), '%m%d')
)

select distinct
    'value' as kind,
    streams.path,
    'another log has the same jobs at the same times of another year, so they count twice;'
    || ' set year for the one whose dates have none' as reason
from internal.streams
where stream in (select unnest(twins.streams) from twins)
