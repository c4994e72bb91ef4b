-- The rows of alarm_records of the latest run. If the variable `until` is set, those of the run whose data came closest
-- to that time without passing it.
select * from internal.alarm_records
where entry = (
    select
        case
            when getvariable('until') is null then max(runs.entry)
            -- Of several runs with the same data, take the last that was over by then, or else the first.
            else arg_max(runs.entry, (
                coalesce(runs.data_at, runs.seen_at),
                case when runs.seen_at <= getvariable('until')::timestamptz then runs.entry else -runs.entry end
            ))
        end
    from internal.alarm_records as runs
    where (coalesce(runs.data_at, runs.seen_at) > getvariable('until')::timestamptz) is not true
)
