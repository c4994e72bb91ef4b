-- One row per job that the orders cover by its own records, whether or not it has been reduced.
-- Python makes the tables ordered_age, ordered_names and ordered_executions from the orders, and then a table from each
-- of these queries in turn.
with ads as not materialized (
    select global_job_id, owner, acct_user, submitted_at from internal.job_records
    union all
    select global_job_id, owner, acct_user, submitted_at from internal.run_records
    union all
    select global_job_id, owner, acct_user, submitted_at from internal.queue_records
),

of_people as (
    select ads.global_job_id from ads
    inner join ordered_names on ads.owner = ordered_names.name
    where coalesce(epoch(ads.submitted_at) <= ordered_names.until, not ordered_names.is_back)
    union
    select ads.global_job_id from ads
    inner join ordered_names on ads.acct_user = ordered_names.name
    where coalesce(epoch(ads.submitted_at) <= ordered_names.until, not ordered_names.is_back)
),

sightings as (
    select global_job_id, coalesce(ended_at, submitted_at) as seen_at, true as has_ended, true as has_left
    from internal.job_records
    union all
    select global_job_id, coalesce(ended_at, submitted_at), false, false from internal.run_records
    union all
    select global_job_id, snapshot_at, false, false from internal.queue_records
    union all
    select global_job_id, last_event_at, coalesce(terminated_at, removed_at) is not null, false
    from internal.timelines
    where global_job_id is not null
),

old as (
    select sightings.global_job_id from sightings
    inner join ordered_age on ordered_age.before is not null
    group by sightings.global_job_id, ordered_age.before, ordered_age.silent_before
    having
        epoch(max(sightings.seen_at) filter (where sightings.has_left)) < ordered_age.before
        or epoch(max(sightings.seen_at))
        < case when bool_or(sightings.has_ended) then ordered_age.before else ordered_age.silent_before end
)

select global_job_id, bool_or(is_by_name) as is_by_name from (
    select global_job_id, true as is_by_name from of_people
    union all
    select global_job_id, false from old
) as both_ways
group by global_job_id
