-- One row if: Every job is failing.
-- needs: attempts
select
    1 as urgency,
    'failures' as topic,
    'outage' as kind,
    'pool' as subject,
    1::double as size,
    { 'execute_host': null::varchar, 'site': null::varchar, 'owner': null::varchar, 'workflow': null::varchar } as hits,
    began_at,
    failures as how_many,
    'Every job is failing' as what,
    printf('%d attempts in a row failed, for %d owners', failures, owners) as detail,
    night_attempts_query(began_at, ended_at, 'outcome = ''failed''') as query
from internal.outages
where is_current and ended_at > pool_now() - interval 24 hour
order by began_at desc
limit 1
