-- One row per hold code in the queue, other than the holds that are a normal step.
-- needs: queue_records
with held as (
    select *, count(*) over of_batch as jobs, max(hold_reason) over of_batch as example
    from internal.counted_queue
    where status = 'held' and not is_intended_hold(hold_code)
    window of_batch as (partition by hold_code, owner, workflow)
)

select
    case when count(*) >= max(thresholds.many_held_jobs) then 2 else 3 end as urgency,
    'queue' as topic,
    'held' as kind,
    concat('code ', hold_code) as subject,
    count(*) as how_many,
    min(held.status_changed_at) as began_at,
    whom_of(held.owner, held.acct_user, held.acct_group, held.schedd, held.dag_path) as whom,
    some_jobs(held.cluster_id, held.proc_id, held.schedd) as examples,
    'Jobs held: ' || coalesce(hold_codes.meaning, 'code ' || hold_code, 'unspecified') as what,
    arg_max(
        concat(held.jobs, ' of ', coalesce(held.owner, 'unknown'), ', ' || held.workflow, ': ' || held.example),
        (held.jobs, held.owner, held.workflow)
    ) as detail,
    concat(
        'select schedd, cluster_id, proc_id, owner, workflow, hold_reason from queue',
        ' where hold_code is not distinct from ', coalesce(hold_code::varchar, 'null'),
        -- That view counts a routed job once.
        ' and global_job_id in (select global_job_id from overview_alerts where alert = ''held'')'
    ) as query
from held
left join internal.hold_codes using (hold_code)
cross join internal.thresholds
group by hold_code, hold_codes.meaning
