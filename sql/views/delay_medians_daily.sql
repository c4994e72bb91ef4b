-- One row per day of submission and jobmanager: median delays of the jobs that succeeded and were not replanned.
select first_event_at::date as day, jobmanager, count(*) as jobs, median(columns('_seconds$'))
from internal.good_delays
group by day, jobmanager
