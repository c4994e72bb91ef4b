-- One row per measure and site, owner or pool: the last 24 hours of data against the 7 days before them.
with happenings as (
    select
        ended_at as happened_at,
        site,
        owner,
        1 as jobs,
        (exit_code is distinct from 0)::integer as failures,
        seconds_between(submitted_at, started_at) as wait_seconds,
        coalesce(holds, 0) as holds
    from counted_jobs
    where not is_dagman
    union all by name
    select status_changed_at as happened_at, site, owner, 0 as jobs, 0 as failures, 1 as holds
    from queue
    where status = 'held'
),

span as (
    select max(happened_at) as last_at, min(happened_at) as first_at from happenings
),

keyed as (
    select
        happenings.* exclude (site, owner),
        seconds_between(happenings.happened_at, span.last_at) // 86400 as nights_ago,
        unnest(['pool', 'site', 'owner']) as dimension,
        unnest(['all', coalesce(happenings.site, 'unknown'), coalesce(happenings.owner, 'unknown')]) as label
    from happenings
    cross join span
    where seconds_between(happenings.happened_at, span.last_at) < 8 * 86400
),

-- A night on which a site finished nothing is a zero; a night before the data begin is nothing.
grid as (
    select distinct keyed.dimension, keyed.label, nights.nights_ago
    from keyed
    cross join span
    cross join range(8) as nights (nights_ago)
    where nights.nights_ago <= seconds_between(span.first_at, span.last_at) // 86400
),

measured as (
    select
        dimension,
        label,
        nights_ago,
        coalesce(sum(keyed.jobs), 0) as finished,
        unnest(['jobs', 'failure_rate', 'median_wait_seconds', 'holds']) as measure,
        unnest([
            coalesce(sum(keyed.jobs), 0), ratio(sum(keyed.failures), sum(keyed.jobs)), median(keyed.wait_seconds),
            coalesce(sum(keyed.holds), 0)
        ]::double[]) as amount
    from grid
    left join keyed using (dimension, label, nights_ago)
    group by dimension, label, nights_ago
),

compared as (
    select
        dimension,
        label,
        measure,
        max(finished) filter (where nights_ago = 0)::bigint as jobs,
        max(amount) filter (where nights_ago = 0) as last_night,
        max(amount) filter (where nights_ago = 1) as previous_night,
        median(amount) filter (where nights_ago > 0) as norm
    from measured
    group by dimension, label, measure
)

select
    *,
    -- Twice or half the norm, and by enough to matter.
    coalesce(
        case measure
            when 'jobs' then abs(last_night - norm) >= 20 and (last_night >= 2 * norm or last_night <= norm / 2)
            when 'failure_rate' then jobs >= 20 and last_night >= 2 * norm and last_night - norm >= 0.1
            when 'median_wait_seconds' then jobs >= 20 and last_night >= 2 * norm and last_night - norm >= 600
            when 'holds' then last_night >= 2 * norm and last_night - norm >= 10
        end,
        false
    ) as is_unusual
from compared
