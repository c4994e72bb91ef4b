-- One row if: Every job failed for a time last night.
-- needs: attempts
select
    2 as urgency,
    'failures' as topic,
    'failure_rate' as kind,
    'past outage' as subject,
    1::double as size,
    { 'execute_host': null::varchar, 'site': null::varchar, 'owner': null::varchar, 'workflow': null::varchar } as hits,
    began_at,
    ended_at,
    failures as how_many,
    'Every job failed for a time last night' as what,
    printf('%d attempts in a row failed, for %d owners', failures, owners) as detail,
    night_attempts_query(began_at, ended_at, 'outcome = ''failed''') as query
from internal.outages
where not is_current and ended_at > pool_now() - interval 24 hour
order by began_at desc
limit 1
