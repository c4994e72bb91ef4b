-- One row per jobmanager, over all time: median delays of the jobs that succeeded and were not replanned.
select jobmanager, count(*) as jobs, median(columns('_seconds$'))
from internal.good_delays
group by jobmanager
