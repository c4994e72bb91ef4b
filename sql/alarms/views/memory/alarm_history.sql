-- One row per run and alarm that it saw. A run that failed or found nothing new appears only after a later one has
-- published the warehouse.
-- public: yes
-- export: whole
-- handed over: all
-- column seen_at: When the run judged the pool.
-- column data_at: The time of the newest record that it had.
-- column kind: Which alarm it is, as in attention.
-- column detail: More about it. With the variable `owner` or `acct_group`, NULL if it may be about others' jobs.
-- column state: new, worse or continuing.
select
    seen_at, alarm_id, kind, urgency,
    what_for_caller(kind, what, whom) as what,
    case when is_all_own(whom) then detail end as detail,
    how_many, state, data_at
from internal.alarm_records
where state not in ('ended', 'hidden') and in_period(seen_at) and is_callers_among(whom)
