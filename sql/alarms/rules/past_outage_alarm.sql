-- One row per outage that ended last night, unless a run told of it while it lasted.
-- needs: last_nights_failures
select
    2 as urgency,
    'failures' as topic,
    'failure_rate' as kind,
    'past outage ' || epoch(outages.began_at)::bigint as subject,
    100::double as size,
    { 'execute_host': null::varchar, 'site': null::varchar, 'owner': null::varchar, 'workflow': null::varchar } as hits,
    outages.began_at,
    outages.ended_at,
    outages.failures as how_many,
    'An outage came and went' as what,
    concat(
        printf('%d attempts in a row failed, for %d owners', outages.failures, outages.owners),
        strftime(outages.began_at, ', from %Y-%m-%d %H:%M'),
        strftime(outages.ended_at, ' to %Y-%m-%d %H:%M %Z'),
        '; later jobs ran well. Find the cause, and tell the owners which jobs to run again'
    ) as detail,
    night_attempts_query(
        week_began_at(), pool_now(), concat(failed_attempt_text(thresholds.quick_seconds), ' and ', outages.condition)
    ) as query
from found_outages as outages
cross join internal.thresholds
where
    not outages.is_current and not outages.was_told and outages.is_shown
    and outages.ended_at > pool_now() - interval 24 hour
