-- The rows of alarm_records for a new entry: report.alarms, compared with report.previous, which has those of the entry
-- before. The files beside this one then correct the times and counts of incidents. In the rows,
-- - state is new, worse, continuing, ended, or hidden for an alarm that this run could not judge;
-- - first_data_at and last_data_at are the data_at of the first and the last run that saw the incident;
-- - changed_in is the last entry in which the alarm was new or worse, and least_size its least size since then;
-- - incident is the entry in which its urgency became 1 or 2, and is NULL while that is 3;
-- - latest_at is the rule's ended_at, which only alarms about past happenings have, such as failed DAGs;
-- - ended_at is set once the incident is over;
-- - hits says which attempts an alarm about failures concerns, with NULL for any.
with run as (
    select $entry::bigint as entry, $seen_at::timestamptz as seen_at, pool_now() as data_at
),

earlier as (
    select * from report.previous
    where state <> 'ended'
),

paired as (
    select alarms as seen, earlier as was, coalesce(alarms.size, alarms.how_many) as size
    from report.alarms
    left join earlier
        on
            alarms.alarm_id = earlier.alarm_id
            -- If the pool worked at some time since the last run, this is another outage or stall than that run saw.
            and (alarms.kind in ('outage', 'stalled') and alarms.began_at > earlier.last_data_at) is not true
),

lasting as (
    select
        run.*,
        seen.alarm_id, seen.kind, seen.topic, seen.subject, seen.urgency, seen.what, seen.detail, seen.how_many,
        seen.hits,
        case
            when was.alarm_id is null then 'new'
            when
                seen.urgency < was.urgency or size >= greatest(2 * was.least_size, was.least_size + 10)
                or seen.ended_at > was.latest_at
                then 'worse'
            else 'continuing'
        end as state,
        case when state = 'continuing' then was.changed_in else run.entry end as changed_in,
        case when state = 'continuing' then least(was.least_size, size) else size end as least_size,
        coalesce(was.first_seen_at, run.seen_at) as first_seen_at,
        coalesce(case when was.urgency <= 2 then was.first_data_at end, run.data_at) as first_data_at,
        case when was.urgency <= 2 and seen.urgency > 2 then was.last_data_at else run.data_at end as last_data_at,
        case when was.urgency <= 2 then was.incident when seen.urgency <= 2 then run.entry end as incident,
        least(seen.began_at, case when was.urgency <= 2 then was.began_at end) as began_at,
        greatest(seen.ended_at, was.latest_at) as latest_at,
        case when was.urgency <= 2 and seen.urgency > 2 then run.data_at end as ended_at,
        greatest(case when seen.topic = 'queue' then seen.how_many end, case when was.urgency <= 2 then was.jobs end)
            as jobs,
        was.lost_core_hours,
        case
            when was.urgency <= 2 and was.whom is not null
                then {
                    'owners': list_sort(list_distinct(was.whom.owners || coalesce(seen.whom.owners, []))),
                    'users': list_sort(list_distinct(was.whom.users || coalesce(seen.whom.users, []))),
                    'groups': list_sort(list_distinct(was.whom.groups || coalesce(seen.whom.groups, []))),
                    'schedds': list_sort(list_distinct(was.whom.schedds || coalesce(seen.whom.schedds, []))),
                    'dag_paths': list_sort(list_distinct(was.whom.dag_paths || coalesce(seen.whom.dag_paths, [])))
                }
            else seen.whom
        end as whom
    from paired
    cross join run
),

unread as (
    select list(source) as sources from report.sources
    where is_stale
),

unseen as (
    select
        earlier.*,
        -- An alarm that cannot be judged now is not over.
        coalesce(case
            when earlier.topic = 'ingest' then false
            when last_run.warehouse_error is not null then true
            when earlier.kind = 'outage'
                then earlier.last_data_at > (select max(attempts.dated_at) from internal.attempts)
            when earlier.hits is not null and earlier.latest_at is null
                then exists (
                    select 1 from report.alarms
                    where alarms.kind = 'outage'
                )
            when earlier.kind = 'no_machines' then list_contains(unread.sources, earlier.subject)
            when earlier.topic = 'queue'
                then
                    list_has_any(unread.sources, list_transform(earlier.whom.schedds, lambda name: 'schedd:' || name))
                    or (earlier.kind in ('unmatchable', 'starved') and exists (
                        select 1 from report.alarms
                        where alarms.kind = 'no_machines' or (alarms.kind = 'stalled' and earlier.kind = 'starved')
                    ))
        end, false) as is_hidden
    from earlier
    anti join paired on earlier.alarm_id = paired.was.alarm_id
    cross join unread
    cross join report.last_run
)

select * from lasting
union all by name
select
    unseen.* exclude (entry, seen_at, data_at, state, ended_at, incident, is_hidden),
    run.*,
    case when unseen.urgency <= 2 then unseen.incident end as incident,
    case when unseen.is_hidden then 'hidden' else 'ended' end as state,
    case
        when unseen.is_hidden then null
        when unseen.topic = 'ingest' then coalesce(unseen.latest_at, run.seen_at)
        else coalesce(unseen.latest_at, run.data_at)
    end as ended_at
from unseen
cross join run
