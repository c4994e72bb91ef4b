-- Jobs by how they ended.
-- layout: own
with ended as (
    select
        ended_at::date as day,
        cluster_id,
        proc_id,
        coalesce(
            exit_outcome(exit_code, exit_signal, success_exit_code),
            case when status = 'removed' then 'removed' else 'unknown' end
        ) as outcome
    from counted_jobs
    where not is_dagman
)

select
    day,
    count(*) filter (where outcome = 'succeeded') as succeeded,
    count(*) filter (where outcome = 'failed') as failed,
    count(*) filter (where outcome in ('removed', 'unknown')) as removed_or_unknown,
    max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) filter (where outcome = 'failed')
        as example_failures
from ended
group by day
order by day
