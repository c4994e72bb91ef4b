-- One row per hold code in the queue, other than the holds that are a normal step.
-- needs: queue_records
with batches as (
    select hold_code, owner, workflow, count(*) as jobs, max(hold_reason) as example
    from internal.counted_queue
    where status = 'held' and not is_intended_hold(hold_code)
    group by hold_code, owner, workflow
)

select
    case when sum(batches.jobs) >= max(thresholds.many_held_jobs) then 2 else 3 end as urgency,
    'queue' as topic,
    'held' as kind,
    sum(batches.jobs)::bigint as how_many,
    'Jobs held: ' || coalesce(hold_codes.meaning, 'code ' || hold_code, 'unspecified') as what,
    arg_max(
        concat(jobs, ' of ', coalesce(owner, 'unknown'), ', ' || workflow, ': ' || example),
        (batches.jobs, batches.owner, batches.workflow)
    ) as detail,
    concat(
        'select schedd, cluster_id, proc_id, owner, workflow, hold_reason from internal.counted_queue',
        ' where status = ''held'' and hold_code is not distinct from ', coalesce(hold_code::varchar, 'null')
    ) as query
from batches
left join internal.hold_codes using (hold_code)
cross join internal.thresholds
group by hold_code, hold_codes.meaning
