-- One row per measure and site, owner or pool, comparing last night (the last 24 hours of data) with the 7 days before
-- it.
-- public: yes
-- personal: label unless dimension in ('pool', 'site', 'day', 'execute_host')
-- morning: worked out once
with happenings as (
    select
        ended_at as happened_at,
        site,
        owner,
        1 as jobs,
        (exit_outcome(exit_code, exit_signal, success_exit_code) is distinct from 'succeeded')::integer as failures,
        seconds_between(submitted_at, started_at) as wait_seconds,
        coalesce(holds, 0) as holds
    from internal.counted_jobs
    where not is_dagman
    union all by name
    select status_changed_at as happened_at, site, owner, 0 as jobs, 0 as failures, 1 as holds
    from internal.counted_queue
    where status = 'held' and not is_intended_hold(hold_code)
),

span as (
    select (select night.now_at from internal.last_night as night) as last_at, min(happened_at) as first_at
    from happenings
),

nights as (
    select
        happenings.*,
        coalesce(happenings.site, 'unknown') as at_site,
        coalesce(happenings.owner, 'unknown') as of_owner,
        seconds_between(happenings.happened_at, span.last_at) // 86400 as nights_ago
    from happenings
    cross join span
    where seconds_between(happenings.happened_at, span.last_at) < 8 * 86400
),

keyed as (
    select
        nights_ago,
        case when at_site is not null then 'site' when of_owner is not null then 'owner' else 'pool' end as dimension,
        coalesce(at_site, of_owner, 'all') as label,
        sum(jobs) as jobs,
        sum(failures) as failures,
        median(wait_seconds) as wait_seconds,
        sum(holds) as holds
    from nights
    group by grouping sets ((nights_ago), (nights_ago, at_site), (nights_ago, of_owner))
),

-- List every night, so that one on which a site finished nothing counts as 0. Nights before the data begin are left
-- out.
grid as (
    select distinct keyed.dimension, keyed.label, week.nights_ago
    from keyed
    cross join span
    cross join range(8) as week (nights_ago)
    where week.nights_ago <= seconds_between(span.first_at, span.last_at) // 86400
),

measured as (
    select
        dimension,
        label,
        nights_ago,
        coalesce(keyed.jobs, 0) as finished,
        unnest(['jobs', 'failure_rate', 'median_wait_seconds', 'holds']) as measure,
        unnest([
            coalesce(keyed.jobs, 0), ratio(keyed.failures, keyed.jobs), keyed.wait_seconds, coalesce(keyed.holds, 0)
        ]::double[]) as amount
    from grid
    left join keyed using (dimension, label, nights_ago)
),

compared as (
    select
        dimension,
        label,
        measure,
        max(finished) filter (where nights_ago = 0)::bigint as jobs,
        max(amount) filter (where nights_ago = 0) as last_night,
        max(amount) filter (where nights_ago = 1) as previous_night,
        median(amount) filter (where nights_ago > 0) as norm,
        min(amount) filter (where nights_ago > 0) as lowest,
        max(amount) filter (where nights_ago > 0) as highest
    from measured
    group by dimension, label, measure
)

select
    * exclude (lowest, highest),
    -- Unusual means at least twice the norm (or at most half, for jobs), and a difference large enough to matter. Real
    -- work comes in bursts, so it must also be beyond every one of the nights before.
    coalesce(
        last_night not between lowest and highest and case measure
            when 'jobs' then abs(last_night - norm) >= 20 and (last_night >= 2 * norm or last_night <= norm / 2)
            when 'failure_rate' then jobs >= 20 and last_night >= 2 * norm and last_night - norm >= 0.1
            when 'median_wait_seconds' then jobs >= 20 and last_night >= 2 * norm and last_night - norm >= 600
            when 'holds' then last_night >= 2 * norm and last_night - norm >= 10
        end,
        false
    ) as is_unusual
from compared
