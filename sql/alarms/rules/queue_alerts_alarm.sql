-- One row per alert of the overview, other than holds.
-- needs: queue_records
with batches as (
    select alert, owner, workflow, count(*) as jobs from internal.overview_alerts
    where alert <> 'held'
    group by alert, owner, workflow
)

select
    3 as urgency,
    'queue' as topic,
    alert as kind,
    'pool' as subject,
    sum(jobs)::bigint as how_many,
    case alert
        when 'long_running' then 'Jobs running for long'
        when 'restarted' then 'Jobs restarted many times'
        when 'long_walltime' then 'Pending jobs with a long or missing wall time'
        else 'Removed jobs still in the queue'
    end as what,
    arg_max(concat(jobs, ' of ', coalesce(owner, 'unknown'), ', ', workflow), (jobs, owner, workflow)) as detail,
    'select * from overview_alerts where alert = ' || quoted(alert) as query
from batches
group by alert
