-- The times from which mails tell. The row without an owner holds for everyone: it goes back a week, or to the last
-- mail that anyone was due, if that is longer. There is also a row for each owner whose last mail could not be sent.
-- None goes back more than 30 days. `records` names a table with the columns of notice_records.
create macro notice_starts(records) as table
    with owed as (
        select * from query_table(records)
        qualify
            sent_at is null
            and (file < max(file) filter (where sent_at is not null) over (partition by owner)) is not true
    ),

    starts as (
        select owner, min(since_at) as since_at from owed
        group by owner
        union all
        select null as owner, least(pool_now() - interval 168 hour, max(data_at)) as since_at from query_table(records)
    )

    select owner, greatest(since_at, pool_now() - interval 720 hour) as since_at from starts
