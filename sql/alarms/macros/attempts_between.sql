-- One row per attempt that the alarms judge, of those that ended after one time and up to another.
create macro attempts_between(after_at, until_at) as table
    select * from internal.slot_attempts
    where is_judged and ended_at > after_at and ended_at <= until_at
