-- One row per alert of the overview, other than holds.
-- needs: queue_records
with alerts as (
    select *, count(*) over (partition by alert, owner, workflow) as jobs from internal.overview_alerts
    where alert <> 'held'
)

select
    3 as urgency,
    'queue' as topic,
    alert as kind,
    'pool' as subject,
    count(*) as how_many,
    some_jobs(cluster_id, proc_id, schedd) as examples,
    case alert
        when 'long_running' then 'Jobs running for long'
        when 'restarted' then 'Jobs restarted many times'
        when 'long_walltime' then 'Pending jobs with a long or missing wall time'
        else 'Removed jobs still in the queue'
    end as what,
    arg_max(concat(jobs, ' of ', coalesce(owner, 'unknown'), ', ', workflow), (jobs, owner, workflow)) as detail,
    'select * from overview_alerts where alert = ' || quoted(alert) as query
from alerts
group by alert
