-- Held jobs. The commonest reason is first.
-- layout: own
with examples as (
    select
        hold_code, signature(hold_reason) as signature,
        max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) as example_jobs
    from queued_jobs
    where status = 'held'
    group by all
)

select
    meaning, jobs, owners, longest_seconds, example as example_reason, example_jobs, hold_summary.hold_code,
    hold_summary.signature
from hold_summary
left join examples
    on
        hold_summary.hold_code is not distinct from examples.hold_code
        and hold_summary.signature is not distinct from examples.signature
order by jobs desc, meaning asc, example_reason asc
