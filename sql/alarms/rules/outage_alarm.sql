-- One row if work is failing everywhere now: the last attempts to start all failed, for several owners.
-- needs: last_nights_failures
select
    1 as urgency,
    'failures' as topic,
    'outage' as kind,
    'pool' as subject,
    1::double as size,
    { 'execute_host': null::varchar, 'site': null::varchar, 'owner': null::varchar, 'workflow': null::varchar } as hits,
    outages.began_at,
    outages.failures as how_many,
    'Outage: new jobs fail, whoever owns them' as what,
    concat(
        printf('%d attempts in a row failed, for %d owners', outages.failures, outages.owners),
        ' on ' || nullif(outages.hosts, 0) || ' hosts',
        strftime(outages.began_at, ', and nothing started since %Y-%m-%d %H:%M %Z has run well'),
        '; check what all jobs share, such as storage, software and the access point'
    ) as detail,
    night_attempts_query(
        week_began_at(), pool_now(), concat(failed_attempt_text(thresholds.quick_seconds), ' and ', outages.condition)
    ) as query
from found_outages as outages
cross join internal.thresholds
where outages.is_current and outages.is_shown and outages.ended_at > pool_now() - interval 24 hour
