-- One row per unbroken spell of an alarm of urgency 1 or 2. Its times and counts are those of the attempts or queued
-- jobs that it hit, and not of the runs that saw it. The variables `since` and `until` keep those that overlap them.
-- public: yes
-- export: whole
-- handed over: all
-- column kind: Which alarm it was, as in attention.
-- column urgency: The highest that it reached: 1 or 2.
-- column began_at: When the first attempt that it hit started, or the first job began to wait.
-- column ended_at: When the last attempt that it hit ended, or the jobs moved again. NULL while the alarm lasts.
-- column jobs: The jobs that it hit. For held, starved or unmatchable jobs, the most that a run saw at once.
-- column owners: How many owners those jobs had.
-- column owner_names: Those owners. With the variable `owner` or `acct_group`, NULL if it also hit others' jobs. The
--   counts are always those of the whole pool.
-- column lost_core_hours: Core-hours of the attempts that it made fail. NULL for an alarm that is not about attempts.
-- column first_seen_at: When a run first saw the alarm.
with spells as (
    select
        arg_max(records, entry) as latest,
        arg_max(what, entry) filter (where urgency <= 2) as what,
        min(urgency) as urgency,
        bool_or(subject like 'past outage%') as is_past_outage,
        lag(max(ended_at)) over (partition by alarm_id order by incident) as earlier_ended_at
    from internal.alarm_records as records
    where incident is not null
    group by alarm_id, incident
),

named as (
    select
        -- An outage that began and ended between two runs is the same incident as if a run had seen it.
        case when is_past_outage then alarm_id_of('outage', 'pool') else latest.alarm_id end as alarm_id,
        case when is_past_outage then 'outage' else latest.kind end as kind,
        urgency,
        what_for_caller(latest.kind, what, latest.whom) as what,
        -- Jobs can go on waiting from one spell to the next, but spells of one alarm do not overlap.
        greatest(coalesce(latest.began_at, latest.first_seen_at), earlier_ended_at) as began_at,
        case when is_past_outage then latest.latest_at else latest.ended_at end as ended_at,
        latest.jobs,
        len(latest.whom.owners) as owners,
        case when is_all_own(latest.whom) then latest.whom.owners end as owner_names,
        latest.lost_core_hours,
        latest.first_seen_at
    from spells
    where is_callers_among(latest.whom)
)

select * from named
where
    (began_at > getvariable('until')::timestamptz) is not true
    and (ended_at < getvariable('since')::timestamptz) is not true
