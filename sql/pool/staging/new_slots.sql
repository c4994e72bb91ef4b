-- One row per new ad of a slot, with what it adds to its machine's capacity.
-- write: scratch
with recursive ads as (
    select
        staged_slots.stream,
        staged_slots.name as slot,
        coalesce(staged_slots.machine, slot_host(staged_slots.name)) as machine,
        staged_slots.machine_site as site,
        staged_slots.gpu_model,
        -- The collector keeps the ad of a machine that is powered off, in the state that it last had.
        case when staged_slots.is_offline then 'offline' else lower(staged_slots.state) end as state,
        case
            when staged_slots.is_partitionable then 'partitionable'
            when staged_slots.is_dynamic then 'dynamic'
            else 'static'
        end as slot_type,
        coalesce(staged_slots.heard_at, staged_slots.own_time, streams.modified_at) as heard_at,
        -- A single ad, such as a sandbox's .machine.ad, is not a sample of the whole pool.
        staged_slots.heard_at is null and streams.records <= 2 and streams.form <> 'sample' as is_stray,
        -- The ads of `condorlake sample` hold only sizes, and leave dynamic slots out.
        streams.form = 'sample' as is_short,
        streams.form = 'machines' as is_live,
        staged_slots.resources,
        staged_slots.position,
        staged_slots.is_backfill is true as is_backfill,
        staged_slots.heard_at as collected_at,
        lead(staged_slots.position) over same_slot as again_at,
        lead(staged_slots.heard_at) over same_slot as collected_again_at
    from staged_slots
    inner join internal.streams using (stream)
    window same_slot as (partition by staged_slots.stream, staged_slots.name order by staged_slots.position)
),

-- The ads that reached the collector clearly later than all before them in the file.
leaps as (
    select stream, position, collected_at from ads
    window ads_before as (partition by stream order by position rows between unbounded preceding and 1 preceding)
    qualify collected_at > max(collected_at) over ads_before + interval 1 minute
),

-- Several dumps may have been appended to one file. Normally the next dump begins where a slot appears again. But it
-- may open with machines that are new. It then begins at the first ad that reached the collector no earlier than the
-- next update of one of this dump's slots, since one dump cannot hold both that ad and the older one.
repeats as materialized (
    select
        ads.stream,
        ads.position,
        min(least(ads.again_at, case when leaps.position > ads.position then leaps.position end))
            over (partition by ads.stream order by ads.position desc) as next_dump_at
    from ads
    asof left join leaps
        on
            ads.stream = leaps.stream
            and case when ads.collected_again_at > ads.collected_at then ads.collected_again_at end
            <= leaps.collected_at
),

dumps as (
    select stream, min(position) as position, 1::bigint as dump from repeats
    group by stream
    union all
    select stream, repeats.next_dump_at, dumps.dump + 1 from dumps
    inner join repeats using (stream, position)
    where repeats.next_dump_at is not null
),

numbered as (
    select
        ads.* exclude (again_at, collected_at, collected_again_at),
        max(dumps.dump) over (partition by stream order by position) as dump
    from ads
    left join dumps using (stream, position)
),

sized as (
    select
        *,
        -- Whether the machine's size is known from a partitionable slot. A collector's answer always has that slot,
        -- though it may be loaded in another step.
        is_live or bool_or(slot_type = 'partitionable' and resources[1].slot_total is not null)
            over (partition by stream, dump, machine) as has_parent_size
    from numbered
)

select
    * exclude (has_parent_size, is_live),
    -- A partitionable slot's `amount` is only its unclaimed part, and its dynamic slots hold the rest.
    -- A backfill slot adds nothing, because it offers the resources of the other slots a second time.
    list_transform(resources, lambda item: {
        'resource': item.resource,
        'total': case
            when is_backfill or state = 'offline' or (slot_type = 'dynamic' and has_parent_size) then 0
            when slot_type = 'partitionable' then coalesce(item.slot_total, item.amount)
            else coalesce(item.amount, item.slot_total)
        end,
        'free': case
            when is_backfill or state = 'offline' or slot_type = 'dynamic' then 0
            when slot_type = 'static' and state in ('claimed', 'preempting') then 0
            else coalesce(item.amount, 0)
        end
    }) as capacity
from sized
