-- One row per jobmanager at which a job succeeded, with its share of all successful jobs (involvement) and the ratios
-- between its median delays.
-- public: yes
select
    jobmanager,
    jobmanager_summary.succeeded,
    ratio(jobmanager_summary.succeeded, sum(jobmanager_summary.succeeded) over ()) as involvement,
    coalesce(delay_medians.submit_seconds, 0) + delay_medians.pending_seconds + delay_medians.run_seconds
        as stacked_seconds,
    ratio(delay_medians.submit_seconds, stacked_seconds) as submit_share,
    ratio(delay_medians.pending_seconds, stacked_seconds) as pending_share,
    ratio(delay_medians.run_seconds, stacked_seconds) as run_share,
    ratio(delay_medians.run_seconds, delay_medians.pending_seconds) as run_to_pending,
    ratio(delay_medians.kickstart_seconds, delay_medians.total_seconds - delay_medians.run_seconds)
        as kickstart_to_overhead
from internal.jobmanager_summary
left join internal.delay_medians using (jobmanager)
where jobmanager_summary.succeeded > 0
