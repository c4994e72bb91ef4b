-- The times and counts of each incident in which attempts failed.
-- Some attempts fail on any day, so the incident is the stretch of attempts in which failures stand out most. That does
-- not depend on how often the pool is judged.
-- report.spells has the rows of spells.sql.
-- times: outage, black_hole, failure_rate
with spells as materialized (
    select
        spells.place, spells.hits, spells.first_data_at, spells.last_data_at,
        -- The rule says exactly when an outage began.
        case when spells.kind = 'outage' or spells.subject like 'past outage%' then spells.began_at end as exact_at,
        coalesce(exact_at - interval 1 second, greatest(spells.first_data_at - interval 192 hour, (
            select max(records.ended_at) from internal.alarm_records as records
            where
                records.alarm_id = spells.alarm_id and records.entry <= spells.incident
                and records.incident < spells.incident
        ))) as after_at
    from report.spells
    where spells.kind in ('outage', 'black_hole', 'failure_rate')
),

attempts as not materialized (
    select * from attempts_between($after_at::timestamptz, pool_now())
),

-- A large pool has many incidents and attempts. Joining on one value, where there is one, spares comparing all pairs.
near as not materialized (
    select spells as spell, attempts.* from attempts
    inner join spells on attempts.owner = spells.hits.owner
    union all
    select spells as spell, attempts.* from attempts
    inner join spells on attempts.execute_host = spells.hits.execute_host and spells.hits.owner is null
    union all
    select spells as spell, attempts.* from attempts
    inner join spells
        on attempts.site = spells.hits.site and coalesce(spells.hits.owner, spells.hits.execute_host) is null
    union all
    select spells as spell, attempts.* from attempts
    inner join spells on coalesce(spells.hits.owner, spells.hits.execute_host, spells.hits.site) is null
),

hit as not materialized (
    select spell.place, spell.exact_at, * exclude (spell) from near
    where
        ended_at > spell.after_at and (started_at < spell.exact_at) is not true
        and (spell.hits.execute_host is null or execute_host = spell.hits.execute_host)
        and (spell.hits.site is null or site = spell.hits.site)
        and (spell.hits.workflow is null or workflow = spell.hits.workflow)
),

-- An outage is over with the first success.
recoveries as materialized (
    select spells.place, min(attempts.started_at) as recovered_at from attempts
    inner join spells on attempts.started_at > spells.exact_at and attempts.ended_at > spells.after_at
    where attempts.outcome = 'succeeded' and spells.exact_at is not null
    group by spells.place
),

tried as not materialized (
    select hit.* from hit
    left join recoveries using (place)
    where (hit.started_at > recoveries.recovered_at) is not true
),

moments as (
    select
        place,
        started_at,
        count(*) as tries,
        count(*) filter (where is_failure) as failures,
        max(ended_at) filter (where is_failure) as failed_at,
        (sum(count(*)) over so_far)::bigint as tries_so_far
    from tried
    group by place, started_at
    window so_far as (partition by place order by started_at rows unbounded preceding)
),

failed_moments as (
    select
        *,
        (sum(failures) over so_far)::bigint as failures_so_far,
        max(failed_at) over earlier as failed_before_at
    from moments
    where failures > 0
    window
        so_far as (partition by place order by started_at rows unbounded preceding),
        earlier as (partition by place order by started_at rows between unbounded preceding and 1 preceding)
),

-- A day without failures, before the alarm was raised, parts this incident from an earlier one.
failing as materialized (
    select moments.*, spells.first_data_at, spells.last_data_at
    from failed_moments as moments
    inner join spells using (place)
    qualify (
        moments.started_at < max(moments.started_at) filter (
            where
            spells.exact_at is null and moments.failed_at <= spells.first_data_at
            and moments.started_at > moments.failed_before_at + interval 24 hour
        ) over (partition by place)
    ) is not true
),

-- For a given percentage, each failure scores 100 less that, and each other attempt loses it. The best stretch that
-- ends at a moment begins where the running score was lowest. `lowest` has that score and that moment's tries_so_far
-- in one number, whose running minimum is several times quicker to find than that of a pair.
scored as (
    select
        failing.*,
        shares.share,
        100 * failing.failures_so_far - shares.share * failing.tries_so_far as score,
        score - (100 * failing.failures - shares.share * failing.tries) as score_before,
        min(score_before * (1 << 28) + failing.tries_so_far) over so_far as lowest,
        score - (lowest >> 28) as gain,
        lowest & ((1 << 28) - 1) as began_after_tries
    from failing
    cross join (values (12), (30), (55)) as shares (share)
    window so_far as (partition by failing.place, shares.share order by failing.started_at rows unbounded preceding)
),

best as (
    select
        place,
        -- It begins with the best stretch of the night in which it was first seen, and ends with that of the last.
        arg_max(began_after_tries, (gain, started_at))
        filter (where failed_at > first_data_at - interval 24 hour and started_at <= first_data_at) as tries_so_far,
        arg_max(started_at, (gain, started_at)) filter (where failed_at > last_data_at - interval 24 hour) as last_at
    from scored
    group by place, share
),

stretches as (
    select distinct place, failing.started_at as first_at, best.last_at from best
    left join failing using (place, tries_so_far)
),

compared as (
    select
        stretches.place,
        stretches.first_at,
        stretches.last_at,
        sum(moments.tries) filter (where moments.started_at between first_at and last_at) as tries,
        sum(moments.failures) filter (where moments.started_at between first_at and last_at) as failures,
        sum(moments.tries) as all_tries,
        sum(moments.failures) as all_failures
    from moments
    inner join stretches using (place)
    group by all
),

-- Of the stretches that the shares give, take the one that best parts the attempts into two rates of failure. Against a
-- fixed usual rate, the sum of the two parts' surprise is their log-likelihood, plus a constant.
chosen as (
    select * from compared
    qualify row_number() over (
        partition by place
        order by
            surprise(failures, tries, 1e-9) + surprise(all_failures - failures, all_tries - tries, 1e-9) desc,
            first_at asc, last_at desc
    ) = 1
)

select
    chosen.place,
    chosen.first_at as began_at,
    max(tried.ended_at) as ended_at,
    count(distinct tried.job) as jobs,
    whom_of(tried.owner, tried.acct_user, tried.acct_group, tried.schedd, tried.dag_path) as whom,
    sum(tried.cores * tried.slot_seconds) / 3600 as lost_core_hours
from chosen
inner join tried on chosen.place = tried.place and tried.started_at between chosen.first_at and chosen.last_at
where tried.is_failure
group by chosen.place, chosen.first_at
