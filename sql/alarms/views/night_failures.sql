-- One row per site or workflow whose attempts failed too often last night, and one for the pool if the failures are
-- general. A wide cause is reported only if no narrower one explains the failures.
-- Attempts on black holes (see night_hosts) are left out, and those at a failing site count only for that site.
with black_holes as materialized (
    select execute_host from internal.night_hosts
    where is_black_hole
),

-- A cell is one workflow at one site.
cells as materialized (
    select
        site,
        owner,
        workflow,
        hash(owner, workflow) as work,
        count(*) filter (where is_last_night) as tries,
        count(*) filter (where is_last_night and is_failure) as failures,
        count(*) filter (where not is_last_night) as past_tries,
        count(*) filter (where not is_last_night and is_failure) as past_failures,
        bool_or(is_last_night and is_failure and is_shown) as is_shown
    from internal.recent_attempts
    anti join black_holes using (execute_host)
    anti join internal.outages on recent_attempts.started_at between outages.began_at and outages.last_started_at
    group by site, owner, workflow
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

-- Blame a cell's failures on its workflow if the workflow fails too often overall. Do not if it does much better at
-- other sites, or if other workflows fail at this site too.
blamed as materialized (
    select
        cell.*,
        cell.workflow is not null
        and fails_too_often(sum(cell.failures) over of_work, sum(cell.tries) over of_work, cell.work_usual, thresholds)
        and (
            ratio(sum(cell.bad_votes) over of_work - cell.bad_votes, sum(cell.votes) over of_work - cell.votes)
            < cell.failures / cell.tries / 3
        ) is not true
        and (
            ratio(sum(cell.bad_votes) over of_site - cell.bad_votes, sum(cell.votes) over of_site - cell.votes)
            >= cell.failures / cell.tries / 2
        ) is not true as is_workflows_own
    from with_past as cell
    cross join internal.thresholds
    window of_site as (partition by cell.site), of_work as (partition by cell.work)
),

sites as (
    select site, sum(failures) as failures, sum(tries) as tries, max(site_usual) as usual_rate
    from blamed
    where not is_workflows_own
    group by site
),

judged_sites as materialized (
    select
        sites.site,
        sites.site is not null
        and fails_too_often(sites.failures, sites.tries, sites.usual_rate, thresholds) as is_failing,
        is_failing and (
            ratio(sum(sites.failures / sites.tries) over () - sites.failures / sites.tries, count(*) over () - 1)
            < sites.failures / sites.tries / 2
        ) is true as stands_out
    from sites
    cross join internal.thresholds
),

pool as materialized (
    select fails_too_often(sum(failures), sum(tries), max(pool_usual), any_value(thresholds)) as is_failing
    from blamed
    anti join judged_sites on blamed.site = judged_sites.site and judged_sites.stands_out
    cross join internal.thresholds
    where not blamed.is_workflows_own
),

failing_sites as materialized (
    select judged_sites.site from judged_sites
    cross join pool
    where judged_sites.stands_out or (judged_sites.is_failing and not pool.is_failing)
),

other_cells as materialized (
    select blamed.* from blamed
    anti join failing_sites using (site)
),

failing_work as (
    select other_cells.work from other_cells
    cross join pool
    cross join internal.thresholds
    where other_cells.workflow is not null
    group by other_cells.work, pool.is_failing
    having
        fails_too_often(sum(failures), sum(tries), max(work_usual), any_value(thresholds))
        and (not pool.is_failing or bool_and(other_cells.is_workflows_own))
),

members as (
    select *, 'site' as dimension, hash(site) as culprit, site_usual as usual_rate from blamed
    semi join failing_sites using (site)
    union all
    select *, 'workflow', work, work_usual from other_cells
    semi join failing_work using (work)
    union all
    select *, 'pool', 0, pool_usual from other_cells
    where (select pool.is_failing from pool)
)

select
    dimension,
    -- The site, owner and workflow of the cell with the most failures.
    unnest(arg_max({ 'site': site, 'owner': owner, 'workflow': workflow }, (failures, site, owner, workflow))),
    sum(failures)::bigint as failures,
    sum(tries)::bigint as tries,
    case when max(past_tries) > 0 then max(usual_rate) end as usual_rate,
    list(site) filter (where failures > 0) as sites,
    list(owner) filter (where failures > 0) as owners,
    bool_or(is_shown) as is_shown,
    (select list(black_holes.execute_host order by black_holes.execute_host) from black_holes) as hosts_left_out,
    case
        when dimension <> 'site' then (select list(failing_sites.site order by failing_sites.site) from failing_sites)
    end as sites_left_out
from members
group by dimension, culprit
