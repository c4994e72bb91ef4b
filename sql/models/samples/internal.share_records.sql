-- One row per sample of the negotiator's accounting ads, and submitter or group that is current in it.
-- write: merge by (sampled_at, pool, name) prefer (stream desc)
-- forget: by (stream) in replaced_streams
-- watch: sampled_at
with ads as (
    select *, row_number() over (partition by stream, name order by position) as occurrence
    from staged_accounting
),

-- Where dumps were appended to one file, the next begins when a name comes again.
numbered as (
    select *, max(occurrence) over (partition by stream order by position) as dump from ads
)

select
    case
        when streams.form = 'accounting' then streams.modified_at
        else coalesce(max(coalesce(numbered.heard_at, numbered.updated_at)) over whole_dump, streams.modified_at)
    end as sampled_at,
    daemon_pool(streams.path) as pool,
    numbered.name,
    numbered.is_group is true as is_group,
    numbered.priority,
    numbered.quota,
    numbered.requested,
    numbered.in_use,
    stream
from numbered
inner join internal.streams using (stream)
window whole_dump as (partition by stream, numbered.dump)
-- The negotiator updates all current ads at once. The collector also keeps those of submitters who have left.
qualify (epoch(max(numbered.updated_at) over whole_dump) - epoch(numbered.updated_at) > 30) is not true
