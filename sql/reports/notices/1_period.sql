-- The time of the newest record, and the times from which mails tell.
-- layout: own
select *, pool_now() as data_at from notice_starts('notice_records')
