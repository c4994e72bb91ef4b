-- Waiting and running by site. The longest median wait is first. Sites with under 10 attempts come last.
-- layout: own
select
    label as site, attempts, pending_median_seconds as median_wait_seconds,
    pending_p90_seconds as nine_in_ten_start_within_seconds, run_median_seconds as median_run_seconds,
    run_p90_seconds as nine_in_ten_end_within_seconds
from delay_breakdown
where dimension = 'site'
order by attempts >= 10 desc, median_wait_seconds desc, attempts desc, site asc
