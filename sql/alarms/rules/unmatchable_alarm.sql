-- One row per owner and reason among the idle jobs that no slot would match.
-- needs: queue_records
select
    2 as urgency,
    'queue' as topic,
    'unmatchable' as kind,
    concat(owner, ' ', coalesce(lacking, min(reason))) as subject,
    count(*) as how_many,
    min(snapshot_at - to_seconds(idle_seconds)) as began_at,
    whom_of(owner, acct_user, acct_group, schedd, null) as whom,
    some_jobs(cluster_id, proc_id, schedd) as examples,
    'Idle jobs that no known slot can meet' as what,
    concat(
        coalesce(owner, 'unknown'), ', ' || nullif(some_names(list(workflow), 3), ''), ': ',
        coalesce('asks for too much ' || lacking, min(reason))
    ) as detail,
    concat(
        'select * from idle_reasons where is_unmatchable and owner is not distinct from ', quoted(owner),
        ' and lacking is not distinct from ', quoted(lacking),
        case when lacking is null then ' and reason = ' || quoted(min(reason)) end
    ) as query
from idle_reasons
where is_unmatchable
group by owner, lacking, case when lacking is null then reason end
