-- One row per new copy of an event (one log's record of it), with its timestamp and the fields that identify it.
-- A date without a year gets the placeholder year 1904, which is a leap year and so allows 29 February.
-- write: scratch
with stamped as (
    select
        *,
        case
            when stamp[5] = '-' and length(stamp) = 19 then try_cast(stamp as timestamp)
            when regexp_matches(stamp, '[+-]\d\d:?\d\d$') then timezone('UTC', try_cast(stamp as timestamptz))
            when regexp_matches(stamp, '^\d{4}') then try_cast(rtrim(stamp, 'Z') as timestamp)
            when regexp_matches(stamp, '^\d+/\d+[ T]')
                then try_cast('1904-' || replace(rtrim(stamp, 'Z'), '/', '-') as timestamp)
            else try_strptime(split_part(rtrim(stamp, 'Z'), '.', 1), ['%m/%d/%y %H:%M:%S', '%m/%d/%Y %H:%M:%S'])
        end as written_time
    from staged_events
    where event_number is not null
)

select
    stream,
    position,
    cluster_id,
    proc_id,
    subproc_id,
    event_number,
    case when year(written_time) between 1904 and 2999 then date_trunc('second', written_time) end as wall_time,
    coalesce(length(stamp) <> 19 and regexp_matches(stamp, '(Z|:\d\d[.\d]*[+-][\d:]+)$'), false) as is_utc,
    coalesce(
        try_cast(utc_hint as timestamp),
        make_timestamp(try_cast(utc_hint as uinteger)::bigint * 1000000)
    ) as utc_hint,
    -- Set only for the submit event of a real job or cluster. NOOP nodes and transfer shadows are not jobs.
    case
        when (event_number = 0 or (event_number = 35 and proc_id = -1)) and cluster_id > 0 and proc_id > -1000
            then coalesce(address, '')
    end as submitted_from,
    -- Hash only fields that the text, XML and JSON formats all have, so that an event has the same hash in each.
    hash(
        subproc_id, address, exit_code, exit_signal, image_size_kb, hold_code,
        case when event_number in (8, 9, 12, 13, 40) then message end,
        case when cluster_id <= 0 then node end
    ) as content
from stamped
