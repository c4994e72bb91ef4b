-- One row if jobs have been idle for longer than alerts.long_idle_hours, not counting those that no slot would match.
-- needs: queue_records
with batches as (
    select owner, workflow, count(*) as jobs from internal.idle_jobs
    where is_unmatchable is not true
    group by owner, workflow
)

select
    3 as urgency,
    'queue' as topic,
    'long_idle' as kind,
    'pool' as subject,
    sum(jobs)::bigint as how_many,
    'Jobs idle for long' as what,
    arg_max(concat(jobs, ' of ', coalesce(owner, 'unknown'), ', ' || workflow), (jobs, owner, workflow)) as detail,
    'select * from idle_jobs where is_unmatchable is not true' as query
from batches
having count(*) > 0
