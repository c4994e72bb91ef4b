-- One row per day of submission and jobmanager, with median delays. Only jobs that succeeded and were not replanned
-- (replaced by a later job of the same DAG node) count.
-- public: yes
-- write: kept by day
-- dated by: day
-- days from: timelines.first_event_at
-- export: whole
-- handed over: all
-- column submit_seconds: Median seconds from submission to reaching the grid.
-- column pending_seconds: Median seconds to the first start.
-- column run_seconds: Median seconds from the last start to termination.
-- column total_seconds: Median seconds from submission to termination.
-- column kickstart_seconds: Median seconds of run time, as Pegasus's kickstart wrapper measured it.
-- column jobs: Jobs that succeeded and were not replanned.
select first_event_at::date as day, jobmanager, count(*) as jobs, median(columns('_seconds$'))
from internal.good_delays
group by day, jobmanager
