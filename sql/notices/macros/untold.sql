-- The rows of the table that `candidates` names which are news to their owner. Its columns owner, topic, batch and
-- remedy say what a row is about, and news_at when that happened or was last seen. No row is news if the owner had a
-- mail about the same within 7 days. After that, all is news that has happened since that mail was written.
-- `records` names a table with the columns of notice_records.
create macro untold(candidates, records) as table
    with told as (
        select owner, topic, batch, remedy, max(sent_at) as sent_at, max(data_at) as data_at from query_table(records)
        where sent_at is not null
        group by all
    ),

    starts as (
        select * from notice_starts(records)
    )

    select own.* from query_table(candidates) as own
    inner join starts as anyones on anyones.owner is null
    left join starts as owed on own.owner = owed.owner
    left join told
        on
            own.owner = told.owner and own.topic = told.topic and own.remedy = told.remedy
            and own.batch is not distinct from told.batch
    where
        own.owner is not null
        and (told.sent_at > now() - interval 168 hour or told.data_at >= own.news_at) is not true
        and own.news_at >= least(
            anyones.since_at,
            owed.since_at,
            case when told.data_at > pool_now() - interval 360 hour then told.data_at end
        )
