-- One row per jobmanager, with the median delays of its jobs over all days. Only jobs that succeeded and were not
-- replanned (replaced by a later job of the same DAG node) count.
-- public: yes
-- export: whole
-- handed over: all
-- column submit_seconds: Median seconds from submission to reaching the grid.
-- column pending_seconds: Median seconds to the first start.
-- column run_seconds: Median seconds from the last start to termination.
-- column total_seconds: Median seconds from submission to termination.
-- column kickstart_seconds: Median seconds of run time, as Pegasus's kickstart wrapper measured it.
-- column jobs: Jobs that succeeded and were not replanned.
select jobmanager, count(*) as jobs, median(columns('_seconds$'))
from internal.good_delays
group by jobmanager
