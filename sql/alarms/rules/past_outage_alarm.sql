-- One row if an outage ended last night, or several did.
-- needs: attempts
select
    2 as urgency,
    'failures' as topic,
    'failure_rate' as kind,
    'past outage' as subject,
    100::double as size,
    { 'execute_host': null::varchar, 'site': null::varchar, 'owner': null::varchar, 'workflow': null::varchar } as hits,
    min(outages.began_at) as began_at,
    max(outages.ended_at) as ended_at,
    sum(outages.failures)::bigint as how_many,
    case when count(*) = 1 then 'An outage ended last night' else count(*) || ' outages ended last night' end as what,
    concat(
        string_agg(
            concat(
                printf('%d attempts in a row failed, for %d owners', outages.failures, outages.owners),
                strftime(outages.began_at, ', from %Y-%m-%d %H:%M'),
                strftime(outages.ended_at, ' to %Y-%m-%d %H:%M %Z')
            ),
            '; ' order by outages.began_at
        ),
        '; that is over, as later jobs ran well. Find the cause, and tell the owners which jobs to run again'
    ) as detail,
    night_attempts_query(week_began_at(), pool_now(), concat(
        failed_attempt_text(max(thresholds.quick_seconds)),
        ' and (', string_agg(outages.condition, ' or ' order by outages.began_at), ')'
    )) as query
from found_outages as outages
cross join internal.thresholds
where not outages.is_current and outages.ended_at > pool_now() - interval 24 hour
having bool_or(outages.is_shown)
