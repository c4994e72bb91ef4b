-- One row per stage of a job's life, with its total time over the DAG jobs that succeeded and were not replanned. The
-- speed-up is that total divided by the time that the DAGs took.
-- public: yes
with node_delays as (
    select * from internal.job_delays
    where node is not null
),

spans as (
    select seconds_between(min(first_event_at), max(last_event_at)) as seconds
    from node_delays
    group by dag_path
),

sums as (
    select
        unnest(['total', 'submit', 'pending', 'run', 'kickstart']) as stage,
        unnest([
            sum(total_seconds), sum(submit_seconds), sum(pending_seconds), sum(run_seconds), sum(kickstart_seconds)
        ]) as sum_seconds
    from node_delays
    where outcome = 'succeeded' and not is_replanned
),

elapsed as (select sum(spans.seconds)::bigint as dagman_seconds from spans)

select sums.*, elapsed.dagman_seconds, ratio(sums.sum_seconds, elapsed.dagman_seconds) as speedup
from sums
cross join elapsed
where sums.sum_seconds is not null
