-- Alarms, each with its id, with what the latest run said of it, and with its silence. The arguments name tables: the
-- rows of rules, and those of last_said and of silence_records.
create macro with_memory(alarms, said, silenced) as table
    with named as (
        select *, alarm_id_of(kind, subject) as alarm_id from query_table(alarms)
    ),

    runs as (
        select * replace (case when state = 'hidden' then 'continuing' else state end as state) from query_table(said)
    )

    select
        named.*,
        runs.first_seen_at,
        coalesce(runs.began_at, named.began_at) as since_at,
        -- Without any run to compare with, it is unknown whether an alarm is new.
        case when exists (select 1 from runs as any_run) then coalesce(runs.state, 'new') end as state,
        silences.silenced_until,
        silences.reason as silence_reason
    from named
    left join runs on named.alarm_id = runs.alarm_id and runs.state <> 'ended'
    left join silences_of(silenced) as silences on named.alarm_id = silences.alarm_id
