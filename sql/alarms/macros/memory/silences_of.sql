-- One row per alarm that is silenced now, or was at the time of the variable `until`. Only an alarm's latest silence
-- counts. The argument names a table with the columns of silence_records.
create macro silences_of(records) as table
    select alarm_id, set_at, until_at as silenced_until, set_by, reason from query_table(records)
    where set_at <= clock_now()
    qualify row_number() over (partition by alarm_id order by set_at desc) = 1 and until_at > clock_now()
