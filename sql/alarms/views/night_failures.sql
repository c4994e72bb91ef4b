-- One row per site or owner whose attempts failed too often last night, and one for the pool if the failures are
-- general. A wide cause is reported only if no narrower one explains the failures.
-- Attempts on black holes (see night_hosts) are left out, and those at a failing site count only for that site.
-- column culprit: The site or the owner.
-- column owners: The owners who had failures, the one with the most first.
-- column workflows: For an owner, the workflows that are counted. An unknown one is the empty string.
-- column sound_workflows: For an owner, the large workflows that are not counted, if there are any.
-- column hosts: The hosts of the failures. An unknown one is the empty string.
-- column examples: Up to three of the caller's jobs that failed.
with black_holes as materialized (
    select execute_host from night_hosts
    where is_black_hole
    union
    select execute_host from internal.told_places
    where execute_host is not null
),

-- The start of each site's latest attempt that succeeded, or ran for a while and has not failed.
working_sites as materialized (
    select attempts.site, max(attempts.started_at) as good_at, max(least(attempts.ended_at, pool_now())) as busy_at
    from internal.slot_attempts as attempts
    cross join internal.thresholds
    where
        attempts.started_at > week_began_at()
        and seconds_between(attempts.started_at, least(attempts.ended_at, pool_now())) >= case
            when (attempts.ended_at <= pool_now()) is not true then thresholds.quick_seconds
            when attempts.outcome = 'succeeded' then 0
            when not attempts.is_failure then thresholds.quick_seconds
        end
    group by attempts.site
),

-- A hold for an error is not counted as a failure here, because the alarm `held` already names its cause.
attempts as (
    select
        recent_attempts.*,
        recent_attempts.is_failure and not recent_attempts.is_held_by_error as has_failed,
        (recent_attempts.started_at <= working_sites.good_at) is not true as is_after_good
    from internal.recent_attempts
    anti join black_holes using (execute_host)
    left join working_sites using (site)
),

counted as (
    select
        site,
        owner,
        workflow,
        count(*) filter (where is_last_night) as all_tries,
        count(*) filter (where is_last_night and has_failed) as all_failures,
        count(*) filter (where is_last_night and has_failed and is_after_good) as latest_failures,
        case when vacate is null then 1 else 1 / sum(count(*)) over (partition by vacate) end as weight,
        count(*) filter (where not is_last_night) as past_tries,
        count(*) filter (where not is_last_night and has_failed) as past_failures,
        bool_or(is_last_night and has_failed and is_shown) as is_shown,
        list_distinct(list(coalesce(execute_host, '')) filter (where is_last_night and has_failed)) as hosts,
        max({ 'cluster_id': cluster_id, 'proc_id': proc_id, 'schedd': schedd }, 3)
        filter (where is_last_night and has_failed and attempts.is_shown) as examples,
        -- Many users have a script for each job. So an owner's small workflows are judged together, as one.
        workflow is not null
        and sum(all_tries) over (partition by owner, workflow) >= max(thresholds.failure_min_attempts) as is_large
    from attempts
    cross join internal.thresholds
    group by site, owner, workflow, vacate
),

-- A cell is one owner's large workflow, or all of the small ones, at one site.
cells as (
    select
        site,
        owner,
        case when is_large then workflow end as large_workflow,
        hash(owner, large_workflow) as work,
        list_distinct(list(coalesce(workflow, '')) filter (where all_tries > 0)) as workflows,
        flatten(list(hosts)) as hosts,
        flatten(list(examples)) as examples,
        sum(all_tries) as all_tries,
        sum(all_failures) as all_failures,
        sum(counted.all_tries * weight) as tries,
        sum(counted.all_failures * weight) as failures,
        sum(latest_failures * weight) as latest_failures,
        sum(past_tries * weight) as past_tries,
        sum(past_failures * weight) as past_failures,
        bool_or(is_shown) as is_shown,
        count(distinct owner) over () as pool_owners
    from counted
    group by site, owner, large_workflow
),

-- The usual rates are those of the week before, plus 20 imaginary attempts of which one failed. A new site or workflow
-- therefore starts with a usual rate of 5%.
with_past as (
    select
        *,
        (sum(past_failures) over of_site + 1) / (sum(past_tries) over of_site + 20) as site_usual,
        (sum(past_failures) over of_work + 1) / (sum(past_tries) over of_work + 20) as work_usual,
        (sum(past_failures) over () + 1) / (sum(past_tries) over () + 20) as pool_usual,
        -- Weight a cell by its attempts, but by at most 10, so that a large cell cannot outweigh all others.
        least(tries, 10) as votes,
        votes * failures / tries as bad_votes
    from cells
    window of_site as (partition by site), of_work as (partition by work)
    qualify tries > 0
),

-- Blame a cell's failures on its work if that fails too often overall. Do not if it does much better at other sites, or
-- if other owners' work fails at this site too.
blamed as materialized (
    select
        cell.*,
        ratio(
            sum(cell.bad_votes) over of_work - cell.bad_votes, round(sum(cell.votes) over of_work - cell.votes, 6)
        ) as rate_elsewhere,
        coalesce(cell.owner, cell.large_workflow) is not null
        and fails_too_often(sum(cell.failures) over of_work, sum(cell.tries) over of_work, cell.work_usual, thresholds)
        and (rate_elsewhere < cell.failures / cell.tries / 3) is not true
        and (
            ratio(
                sum(cell.bad_votes) over of_site - sum(cell.bad_votes) over of_owner_here,
                round(sum(cell.votes) over of_site - sum(cell.votes) over of_owner_here, 6)
            )
            >= cell.failures / cell.tries / 2
        ) is not true as is_owners_own
    from with_past as cell
    cross join internal.thresholds
    window
        of_site as (partition by cell.site),
        of_work as (partition by cell.work),
        of_owner_here as (partition by cell.site, cell.owner)
),

sites as (
    select
        site,
        sum(failures) as site_failures,
        sum(tries) as site_tries,
        max(site_usual) as usual_rate,
        fails_too_often(site_failures, site_tries, usual_rate, any_value(thresholds)) as is_failing
    from blamed
    cross join internal.thresholds
    where not is_owners_own
    group by site
),

with_other_sites as (
    select
        *,
        sum(site_failures) over () - site_failures as other_failures,
        sum(site_tries) over () - site_tries as other_tries,
        sum(site_failures) filter (where not is_failing) over () as sound_failures,
        sum(site_tries) filter (where not is_failing) over () as sound_tries,
        sum(site_tries * usual_rate) filter (where not is_failing) over () as sound_usual_failures
    from sites
),

latest_by_owner as (
    select site, sum(latest_failures) as failures from blamed
    where latest_failures > 0 and (rate_elsewhere >= 0.5) is not true
    group by site, owner
),

-- Earlier good hours must not hide a site that fails everything now, for several owners, while another site works.
down_sites as materialized (
    select latest_by_owner.site from latest_by_owner
    left join working_sites as own using (site)
    cross join internal.thresholds
    where
        exists (
            select 1 from working_sites as other
            where other.site <> latest_by_owner.site and (other.busy_at <= own.good_at) is not true
        )
    group by latest_by_owner.site
    having
        sum(failures) >= max(thresholds.failure_min_attempts)
        and sum(failures) - max(failures) >= case when count(*) >= 3 then 3 else 10 end
),

-- A rise over the whole pool is no site's fault. So a site must do far worse than all others together, or than those
-- that are sound; or it must have risen while they did not.
failing_sites as materialized (
    select site from down_sites
    union
    select site from with_other_sites
    where
        site is not null and is_failing and (
            is_far_worse(site_failures, site_tries, other_failures, other_tries)
            or is_far_worse(site_failures, site_tries, sound_failures, sound_tries)
            or (
                sound_tries >= site_tries
                and (sound_failures - sound_usual_failures) / sound_tries
                < (site_failures / site_tries - usual_rate) / 4
            )
        )
),

blamed_sites as materialized (
    select site from failing_sites
    union
    select site from internal.told_places
    where site is not null
),

other_cells as materialized (
    select blamed.* from blamed
    anti join blamed_sites using (site)
),

owners as (
    select
        owner,
        sum(failures) as owner_failures,
        sum(tries) as owner_tries,
        max(pool_usual) as usual_rate,
        max(pool_owners) as pool_owners,
        owner_failures / owner_tries >= sum(owner_failures) over () / sum(owner_tries) over () / 2 as is_hit
    from other_cells
    where not is_owners_own
    group by owner
),

-- The pool is failing only if three owners have their share of the failures, or all of them if there are fewer. Jobs
-- that are known only from a log may be anyone's.
pool as materialized (
    select
        fails_too_often(sum(owner_failures), sum(owner_tries), max(usual_rate), any_value(thresholds))
        and (count(*) filter (where is_hit) >= least(max(pool_owners), 3) or bool_or(is_hit and owner is null))
            as is_failing
    from owners
    cross join internal.thresholds
),

failing_work as (
    select other_cells.work from other_cells
    cross join pool
    cross join internal.thresholds
    where coalesce(other_cells.owner, other_cells.large_workflow) is not null
    group by other_cells.work, pool.is_failing
    having
        fails_too_often(sum(failures), sum(tries), max(work_usual), any_value(thresholds))
        and (not pool.is_failing or bool_and(other_cells.is_owners_own))
),

sound_work as (
    select owner, list_sort(list_distinct(list(large_workflow))) as workflows from cells
    anti join failing_work using (work)
    where large_workflow is not null
    group by owner
),

members as (
    select *, 'site' as dimension, site as culprit, site_usual as usual_rate from blamed
    semi join failing_sites using (site)
    union all
    select *, 'owner', owner, work_usual from other_cells
    semi join failing_work using (work)
    union all
    select *, 'pool', null, pool_usual from other_cells
    where (select pool.is_failing from pool)
),

by_owner as (
    select
        dimension,
        culprit,
        owner,
        sum(all_failures) as owner_failures,
        sum(all_tries) as owner_tries,
        sum(all_tries * usual_rate) as usual_failures,
        sum(past_tries) as past_tries,
        list(site) filter (where all_failures > 0) as sites,
        flatten(list(hosts)) as hosts,
        flatten(list(examples)) as examples,
        flatten(list(workflows)) as workflows,
        bool_or(large_workflow is null) as has_small_workflows,
        bool_or(is_shown) as is_shown,
        max(pool_owners) as pool_owners
    from members
    group by dimension, culprit, owner
)

select
    dimension,
    culprit,
    sum(owner_failures)::bigint as failures,
    sum(owner_tries)::bigint as tries,
    case when sum(past_tries) > 0 then sum(usual_failures) / tries end as usual_rate,
    flatten(list(sites)) as sites,
    list_distinct(flatten(list(hosts))) as hosts,
    list_reverse_sort(list_distinct(flatten(list(examples))))[:3] as examples,
    list(owner order by owner_failures desc, owner asc) filter (where owner_failures > 0) as owners,
    case when dimension = 'owner' then list_distinct(flatten(list(workflows))) end as workflows,
    bool_or(has_small_workflows) as has_small_workflows,
    (
        select sound_work.workflows from sound_work
        where by_owner.dimension = 'owner' and sound_work.owner is not distinct from by_owner.culprit
    ) as sound_workflows,
    -- What is left without the owner who has the most failures.
    failures - max(owner_failures) as others_failures,
    tries - arg_max(owner_tries, (owner_failures, owner_tries)) as others_tries,
    max(pool_owners) < 3 or bool_or(owner is null and owner_failures > 0) as has_few_owners,
    dimension = 'site' and culprit in (select down_sites.site from down_sites) as is_down,
    bool_or(is_shown) as is_shown,
    (select list(black_holes.execute_host order by black_holes.execute_host) from black_holes) as hosts_left_out,
    case
        when dimension <> 'site' then (select list(blamed_sites.site order by blamed_sites.site) from blamed_sites)
    end as sites_left_out
from by_owner
group by dimension, culprit
