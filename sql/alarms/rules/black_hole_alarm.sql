-- One row per host that was a black hole last night. Such a host failed work that succeeded on other hosts, or failed
-- job after job within seconds.
-- needs: last_nights_failures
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
        printf(', %d in a row within %g s each', (hosts.quick_streak).attempts, thresholds.quick_seconds),
        case when (hosts.quick_streak).owners > 1 then printf(', for %d owners', (hosts.quick_streak).owners) end,
        case
            when hosts.is_worse_than_peers
                then printf('; other hosts fail about %.0f%% of the same work', 100 * hosts.expected_rate)
            when (hosts.quick_streak).is_unlike_owners then '; jobs of the same owner did well on other hosts meanwhile'
            when (hosts.quick_streak).owners < 3
                then '; too little of that work ran elsewhere to rule out the jobs themselves'
        end,
        '. Check the host, and drain it if it still fails'
    ) as detail,
    night_failures_query(' and execute_host = ' || quoted(hosts.execute_host), thresholds.quick_seconds) as query
from night_hosts as hosts
cross join internal.thresholds
where hosts.is_black_hole and hosts.is_shown
