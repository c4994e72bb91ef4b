-- One row per outage in the last 8 days. An outage is a run of attempts, in the order of their starts, that all failed
-- for several owners and not just in one place. The first attempt that succeeds or runs well ends it.
-- morning: worked out once
-- column began_at: The start of its first attempt.
-- column ended_at: The end of its last attempt.
-- column is_current: Nothing that started after it has run well.
-- column was_told: A run raised the alarm `outage` for it.
-- column condition: SQL text over job_attempts that picks the attempts which started during it.
with started as not materialized (
    select
        owner, site, execute_host, started_at, outcome,
        least(ended_at, pool_now()) as seen_until,
        epoch(seen_until) - epoch(started_at) as seconds,
        (is_failure and ended_at <= pool_now()) is true as has_failed,
        (outcome = 'succeeded' and ended_at <= pool_now()) is true as has_succeeded,
        is_callers(schedd, owner, acct_user, acct_group) as is_shown
    from internal.slot_attempts
    where started_at > week_began_at() and started_at <= pool_now()
),

moments as (
    select
        started_at,
        count(*) filter (where has_failed) as failures,
        max(case when bool_or(has_succeeded) then started_at end) over (order by started_at) as success_at,
        max(case when bool_or(has_succeeded) then started_at end) over () as last_success_at
    from started
    group by started_at
    qualify started_at is distinct from success_at
),

-- An outage has at least 10 failures. On most nights, that leaves few attempts or none to look at.
bad_moments as materialized (
    select * exclude (failures) from moments
    qualify sum(failures) over (partition by success_at) >= 10
),

between_successes as (
    select * from started
    inner join bad_moments using (started_at)
),

-- An attempt that is still running, or was stopped for no fault, has run well if it far outlived the failures.
with_survivors as (
    select
        attempts.*,
        thresholds.quick_seconds,
        attempts.seconds >= greatest(
            thresholds.quick_seconds,
            3 * median(case when attempts.has_failed then attempts.seconds end) over (partition by attempts.success_at)
        ) as has_lasted,
        has_lasted and not attempts.has_failed as has_run_well
    from between_successes as attempts
    cross join internal.thresholds
),

in_runs as (
    select
        *,
        greatest(success_at, max(case when has_run_well then started_at end) over (order by started_at)) as good_at,
        greatest(last_success_at, max(case when has_run_well then started_at end) over ()) as last_good_at
    from with_survivors
    qualify started_at is distinct from good_at
),

runs as (
    select
        min(started_at) filter (where has_failed) as began_at,
        max(started_at) filter (where has_failed) as last_started_at,
        max(seen_until) filter (where has_failed) as ended_at,
        coalesce(good_at = max(last_good_at), max(last_good_at) is null) as is_current,
        count(*) filter (where has_failed) as failures,
        list(owner) filter (where has_failed) as owners,
        count(distinct execute_host) filter (where has_failed) as hosts,
        -- A failure that came far later than most has another cause, and does not show how far this one has spread.
        list(execute_host) filter (where has_failed and not has_lasted) as hit_hosts,
        list(site) filter (where has_failed and not has_lasted) as hit_sites,
        list(distinct { 'site': site, 'host': execute_host, 'owner': owner }) filter (where has_failed) as places,
        count(distinct owner) filter (where has_failed and seconds < quick_seconds) as quick_owners,
        bool_or(has_failed and is_shown) as is_shown
    from in_runs
    group by good_at
    having
        failures > count(*) / 2 and list_unique(owners) >= 3
        -- The evictions of one minute count once, since a single command can vacate many jobs.
        and count(*) filter (where has_failed and outcome <> 'evicted')
        + count(distinct epoch(seen_until)::bigint // 60) filter (where has_failed and outcome = 'evicted') >= 10
),

told as (
    select coalesce(list(distinct began_at), []) as moments from internal.alarm_records
    where kind = 'outage' and began_at > week_began_at() and last_data_at <= pool_now()
),

-- In a full pool, a failing site and a black hole can take every start for a while. Find who failed on other hosts.
spread as (
    select
        *,
        list_mode(list_transform(places, lambda place: place['site'])) as main_site,
        list_filter(places, lambda place: (place['site'] = main_site) is not true) as elsewhere,
        list_mode(list_transform(elsewhere, lambda place: place['host'])) as main_host,
        list_transform(
            list_filter(elsewhere, lambda place: (place['host'] = main_host) is not true), lambda place: place['owner']
        ) as owners_elsewhere,
        len(list_filter(told.moments, lambda moment: moment between began_at and ended_at)) > 0 as was_told
    from runs
    cross join told
),

sites as materialized (
    select
        site,
        max(seen_until) as busy_at,
        max(started_at) filter (where has_succeeded) as success_at,
        min(execute_host) as first_host,
        max(execute_host) as last_host
    from started
    where exists (select 1 from runs)
    group by site
),

judged as (
    select
        runs.*,
        -- Failures on one host are that host's, unless the pool has no other.
        all_but_commonest(runs.hit_hosts, 1) >= 3
        or (select min(sites.first_host) = max(sites.last_host) from sites) as is_beyond_a_host,
        -- Those at one site are that site's, unless no other site has had any work since this one last did well.
        all_but_commonest(runs.hit_sites, 1) >= 3 or (
            select
                count(*) filter (where sites.site <> list_mode(runs.hit_sites)) = 0
                or runs.is_current and max(sites.busy_at) filter (where sites.site <> list_mode(runs.hit_sites))
                < max(sites.success_at) filter (where sites.site = list_mode(runs.hit_sites))
            from sites
        ) as is_beyond_a_site,
        runs.failures >= 50 or all_but_commonest(runs.owners_elsewhere, 1) >= 3
        or (select count(sites.site) from sites) < 3 as is_beyond_several_faults,
        -- Over a whole night, one or two owners' broken batches often happen to adjoin a stray failure of a third.
        runs.is_current or len(runs.hit_hosts) >= 10 and (
            all_but_commonest(runs.owners, 2) >= 3
            or (runs.quick_owners >= 3 and runs.last_started_at >= runs.began_at + interval 1 hour)
        ) as is_beyond_chance
    from spread as runs
)

select
    began_at, last_started_at, ended_at, is_current, failures, hosts, is_shown, was_told,
    list_unique(owners) as owners,
    concat('coalesce(started_at, ended_at) between ', quoted(began_at), ' and ', quoted(last_started_at)) as condition
from judged
where was_told or (is_beyond_a_host and is_beyond_a_site and is_beyond_several_faults and is_beyond_chance)
