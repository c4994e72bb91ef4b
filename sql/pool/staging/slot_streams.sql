-- One row per stream with slots, stored or new, and whether it is the latest from its file or collector. If a
-- collector's latest answer lists no machines, none of its streams counts as the latest.
-- write: scratch
-- runs before: slot_records
with with_slots as (
    select stream from new_slots
    where not is_short
    union
    select stream from internal.slot_records
),

latest as (
    select arg_max(stream, (case when form in ('machines', 'sample') then modified_at end, stream)) as stream
    from internal.streams
    where form = 'machines' or (form = 'sample' and records = 0) or stream in (select with_slots.stream from with_slots)
    group by path
)

select stream, latest.stream is not null and empty_samples.stream is null as is_latest
from with_slots
left join latest using (stream)
left join empty_samples using (stream)
