-- The time of the newest record, and the times from which mails tell.
-- layout: own
-- A topic that was held back for 7 days may go back further than others: to its last mail, within 15 days.
select *, pool_now() as data_at, least(since_at, pool_now() - interval 360 hour) as earliest_at
from notice_starts('notice_records')
