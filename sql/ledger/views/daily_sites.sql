-- One row per day, site and outcome: the attempts in a slot that began then.
-- write: kept by day
-- dated by: day
-- days from: attempts.dated_at
-- column of_job_ads: Those that only their job's ad has, which tells of no attempt but the latest.
-- column unrecorded: Earlier attempts that the ads of these jobs only count. Where they ran is not known.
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
    and in_scope(dated_at, schedd, chosen_owner(owner, acct_user), dag_path)
group by all
