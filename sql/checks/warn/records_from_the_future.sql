-- One row per source with records that are dated after the harvest that read them.
select
    'value' as kind,
    path,
    printf(
        'records dated after they were read: %d; they do not move "last night". Check the clock and the time zone',
        future_records
    ) as reason
from internal.newest_records
where future_records > 0
