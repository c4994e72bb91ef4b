-- The times and counts of each incident in which machines were missing.
-- Samples give these times only roughly. If no machine at all was left, the attempts give them exactly: it began when
-- the last ones were evicted, and ended when the next one started.
-- report.spells has the rows of spells.sql.
-- times: no_machines
with spells as materialized (
    select * from report.spells
    where kind = 'no_machines'
),

sampled as materialized (
    select
        spells.place,
        max(capacity.sampled_at) filter (where capacity.sampled_at < spells.began_at) as last_whole_at,
        min(capacity.sampled_at) filter (where capacity.sampled_at >= spells.began_at) as first_short_at,
        arg_min(capacity.total, capacity.sampled_at) filter (where capacity.sampled_at >= spells.began_at) = 0
            as was_empty,
        arg_max(capacity.total, capacity.sampled_at) filter (where capacity.sampled_at <= spells.last_data_at)
            as last_cores,
        list({ 'at': capacity.sampled_at, 'cores': capacity.total } order by capacity.sampled_at)
        filter (where capacity.sampled_at > spells.last_data_at) as later
    from spells
    inner join internal.capacity on spells.subject = capacity.pool_key and capacity.resource = 'cpus'
    group by spells.place
),

recent as materialized (
    select * from internal.counted_attempts
    where slot_ended_at > $after_at::timestamptz and is_negotiated(universe) and not is_estimate
),

evicted as (
    select sampled.place, recent.*
    from sampled
    inner join recent on recent.ended_at between sampled.last_whole_at and sampled.first_short_at
    where sampled.was_empty
    -- Machines take some minutes to shut down.
    qualify
        recent.outcome = 'evicted'
        and recent.ended_at >= max(recent.ended_at) over (partition by sampled.place) - interval 15 minute
),

losses as (
    select
        place,
        max(ended_at) as began_at,
        count(distinct job) as jobs,
        whom_of(owner, acct_user, acct_group, schedd, dag_path) as whom,
        sum(cores * slot_seconds * (1 - coalesce(kept_share, 0))) / 3600 as lost_core_hours
    from evicted
    group by place
)

select
    losses.* exclude (place),
    place,
    least(spells.ended_at, case
        when sampled.last_cores = 0
            then least(
                list_filter(sampled.later, lambda item: item.cores > 0)[1].at,
                (
                    select min(recent.slot_started_at) from recent
                    where recent.slot_started_at > spells.last_data_at
                )
            )
    end) as ended_at
from spells
inner join sampled using (place)
left join losses using (place)
