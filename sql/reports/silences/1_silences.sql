-- Silences that hold.
select silences.alarm_id, said.what, silences.silenced_until, silences.reason, silences.set_by, silences.set_at
from silences_of('report.silences') as silences
left join report.said on silences.alarm_id = said.alarm_id and said.state <> 'ended'
order by silences.silenced_until, silences.alarm_id
