-- The rows of the table that `candidates` names which are news to their owner. Its columns owner, topic, batch and
-- remedy say what a row is about, and news_at when that happened or was last seen. No row is news if the owner had a
-- mail about the same within 7 days, or one that was written from data as recent.
-- `records` names a table with the columns of notice_records.
create macro untold(candidates, records) as table
    with told as (
        select owner, topic, batch, remedy, max(sent_at) as sent_at, max(data_at) as data_at from query_table(records)
        where sent_at is not null
        group by all
    )

    select own.* from query_table(candidates) as own
    anti join told
        on
            own.owner = told.owner and own.topic = told.topic and own.remedy = told.remedy
            and own.batch is not distinct from told.batch
            and (told.sent_at > now() - interval 168 hour or own.news_at <= told.data_at)
    semi join notice_starts(records) as starts
        on (starts.owner is null or own.owner = starts.owner) and own.news_at >= starts.since_at
    where own.owner is not null
