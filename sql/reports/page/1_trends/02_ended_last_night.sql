-- Jobs that ended last night.
-- layout: own
select
    count(*) as ended,
    count(*) filter (
        where status = 'removed' or exit_outcome(exit_code, exit_signal, success_exit_code) = 'failed'
    ) as failed_or_removed
from counted_jobs
where not is_dagman
having exists (select 1 from jobs)
