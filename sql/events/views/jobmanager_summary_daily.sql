-- One row per day of submission and jobmanager.
-- public: yes
-- write: kept by day
-- dated by: day
-- days from: timelines.first_event_at
-- export: whole
-- handed over: all
select
    first_event_at::date as day,
    jobmanager,
    count(*) as submitted,
    count(started_at) as begun,
    count(*) filter (where outcome = 'succeeded') as succeeded,
    count(*) filter (where outcome = 'failed') as failed,
    count(*) filter (where outcome = 'in_flight') as in_flight,
    count(*) filter (where is_replanned) as replanned,
    count(*) filter (where node is not null and not is_replanned) as finished
from internal.counted_delays
group by all
