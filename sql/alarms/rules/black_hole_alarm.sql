-- One row per host that was a black hole last night. Such a host failed work that succeeded on other hosts, or failed
-- job after job within seconds.
-- needs: attempts
select
    1 as urgency,
    'hosts' as topic,
    'black_hole' as kind,
    'host ' || hosts.execute_host as subject,
    1::double as size,
    { 'execute_host': hosts.execute_host, 'site': null::varchar, 'owner': null::varchar, 'workflow': null::varchar }
        as hits,
    1 as how_many,
    'Black hole: ' || hosts.execute_host as what,
    concat(
        printf('%d of %d attempts went wrong last night', hosts.bad, hosts.attempts),
        case
            when hosts.quick_in_a_row >= thresholds.black_hole_jobs
                then printf(', %d in a row within %g s each', hosts.quick_in_a_row, thresholds.quick_seconds)
        end,
        case
            when hosts.is_worse_than_peers
                then printf('; other hosts fail about %.0f%% of the same work', 100 * hosts.expected_rate)
            else '; too little of that work ran elsewhere to rule out the jobs themselves'
        end
    ) as detail,
    night_attempts_query(last_night.began_at, last_night.now_at, concat(
        'execute_host = ', quoted(hosts.execute_host), ' and ', failed_attempt_text(thresholds.quick_seconds)
    )) as query
from internal.night_hosts as hosts
cross join internal.last_night
cross join internal.thresholds
where hosts.is_black_hole and hosts.is_shown
