-- One row per day, site and outcome, counting the attempts that began on that day. Jobs that use no slot are left out.
-- write: kept by day
-- dated by: day
-- days from: attempts.dated_at
-- column of_job_ads: Attempts that are known only from the job's ad, which describes just the latest attempt.
-- column unrecorded: Earlier attempts of these jobs that an ad counts but that left no record. Their site is unknown.
select
    dated_at::date as day,
    site,
    outcome,
    count(*) as attempts,
    count(*) filter (where source in ('history', 'queue')) as of_job_ads,
    coalesce(sum(unrecorded_attempts) filter (where is_last), 0)::bigint as unrecorded
from internal.counted_attempts
where
    not is_estimate and holds_a_slot(universe)
    and in_scope(dated_at, schedd, owner, acct_user, acct_group, dag_path)
group by all
