-- One row per owner whose last mail could not be sent, with the time from which that mail told; and one without an
-- owner, for everyone else. A mail tells of the last week, or of up to 30 days if it is owed for longer.
-- `records` names a table with the columns of notice_records.
create macro notice_starts(records) as table
    select owner, greatest(min(since_at), pool_now() - interval 720 hour) as since_at
    from (
        select * from query_table(records)
        qualify
            sent_at is null
            and (file < max(file) filter (where sent_at is not null) over (partition by owner)) is not true
    ) as owed
    group by owner
    union all
    select null as owner, pool_now() - interval 168 hour as since_at
