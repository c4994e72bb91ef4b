-- One row per site or workflow, or for the pool, where most attempts failed last night, or far more than usual.
-- needs: attempts
select
    case when failing.failures >= failing.tries / 2 then 1 else 2 end as urgency,
    'failures' as topic,
    'failure_rate' as kind,
    case failing.dimension
        when 'site' then 'site ' || failing.site
        when 'workflow' then concat('workflow ', failing.owner, ' ', failing.workflow)
        else 'pool'
    end as subject,
    100 * failing.failures / failing.tries as size,
    {
        'execute_host': null::varchar,
        'site': case when failing.dimension = 'site' then failing.site end,
        'owner': case when failing.dimension = 'workflow' then failing.owner end,
        'workflow': case when failing.dimension = 'workflow' then failing.workflow end
    } as hits,
    failing.failures as how_many,
    case failing.dimension
        when 'site' then 'Jobs are failing at site ' || failing.site
        when 'workflow' then concat('Jobs are failing in ', failing.workflow, ' of ' || failing.owner)
        else 'Jobs are failing across the pool'
    end as what,
    concat(
        printf('%d of %d attempts failed last night', failing.failures, failing.tries),
        printf(' (%.0f%%', 100 * failing.failures / failing.tries),
        printf(', usually about %.0f%%', 100 * failing.usual_rate),
        ')',
        case when failing.dimension <> 'site' then ', at ' || nullif(some_names(failing.sites, 3), '') end,
        case when list_unique(failing.owners) > 1 then concat(', for ', list_unique(failing.owners), ' owners') end
    ) as detail,
    night_attempts_query(last_night.began_at, last_night.now_at, concat(
        failed_attempt_text(thresholds.quick_seconds),
        case failing.dimension
            when 'site' then ' and site = ' || quoted(failing.site)
            when 'workflow'
                then
                    ' and workflow = ' || quoted(failing.workflow)
                    || ' and owner is not distinct from ' || quoted(failing.owner)
        end,
        is_none_of('execute_host', failing.hosts_left_out),
        is_none_of('site', failing.sites_left_out)
    )) as query
from internal.night_failures as failing
cross join internal.last_night
cross join internal.thresholds
where failing.is_shown
