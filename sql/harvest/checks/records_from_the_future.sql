-- One row per source with records that are dated later than the harvest that read them.
-- check: warn
select
    'value' as kind,
    'records_from_the_future' as code,
    min(future_read_at) as first_seen_at,
    path,
    printf(
        'records dated after they were read: %d; they do not move "last night". Check the clock and the time zone',
        sum(future_records)::bigint
    ) as reason
from internal.newest_records
where future_records > 0
group by path
