-- What the latest run no longer saw.
select
    said.urgency, said.kind, said.topic, said.how_many, what_for_caller(said.kind, said.what, said.whom) as what,
    said.alarm_id, said.state, said.first_seen_at, said.began_at, said.ended_at, said.jobs,
    case when is_all_own(said.whom) then said.whom.owners end as owner_names,
    said.lost_core_hours, silences.silenced_until
from report.said
left join silences_of('report.silences') as silences using (alarm_id)
where said.state = 'ended' and is_callers_among(said.whom)
order by said.urgency, said.what, said.alarm_id
