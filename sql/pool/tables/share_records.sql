-- One row per sample of a negotiator's accounting ads and submitter or group in it. Ads that the negotiator had stopped
-- updating are left out.
-- write: merge by (sampled_at, pool, negotiator, name) prefer (stream desc)
-- forget: by (stream) in replaced_streams
with ads as (
    select
        *,
        coalesce(updated_at, heard_at) as told_at,
        max(told_at) over (partition by stream, negotiator) as newest_at,
        max(told_at) over (partition by stream, negotiator, name) > told_at as is_superseded,
        bool_or(name = '<none>') over (partition by stream, negotiator) as has_root
    from staged_accounting
),

-- Find the time of each dump, as several may have been appended to one file. A negotiator updates all current ads at
-- once, so each copy of the root group's ad (<none>) marks one dump. In a file without that ad, an earlier dump is
-- recognised by any ad that appears again with a later time.
dumps as (
    select distinct stream, negotiator, told_at as dumped_at from ads
    where told_at = newest_at or (is_superseded and (name = '<none>' or not has_root))
)

select
    case
        when streams.form = 'accounting' then streams.modified_at
        else coalesce(max(coalesce(ads.heard_at, ads.updated_at)) over whole_dump, streams.modified_at)
    end as sampled_at,
    daemon_pool(streams.path) as pool,
    ads.name,
    ads.is_group is true as is_group,
    ads.priority,
    ads.quota,
    ads.requested,
    ads.in_use,
    ads.negotiator,
    ads.stream
from ads
asof left join dumps
    on
        ads.stream = dumps.stream and ads.negotiator is not distinct from dumps.negotiator
        and coalesce(ads.told_at, ads.newest_at) <= dumps.dumped_at
inner join internal.streams on ads.stream = streams.stream
-- The collector also keeps the ads of submitters who have left. Drop ads that are over 30 seconds older than their
-- dump.
where (seconds_between(ads.told_at, dumps.dumped_at) > 30) is not true
window whole_dump as (partition by ads.stream, ads.negotiator, dumps.dumped_at)
