-- One row per site or owner, or for the pool, where most attempts failed last night, or far more than usual.
-- needs: last_nights_failures

-- The owners who have jobs that are not those of the chosen owner or group. Their names and workflows are not told.
with others as (
    select coalesce(list(distinct owner), []) as owners from internal.attempts
    where asks_for_own_jobs() and ended_at > week_began_at() and not is_own(owner, acct_user, acct_group)
),

judged as (
    select
        night_failures.*,
        list_has_any(night_failures.owners, others.owners) is true as has_others,
        -- Other owners ran at the site too, and hardly failed.
        dimension = 'site' and not is_down
        and others_tries >= 3 and others_failures / others_tries < failures / tries / 4 as is_one_owners,
        case
            when dimension = 'owner' and not has_others and (len(workflows) = 1 or not has_small_workflows)
                then nullif(some_names(workflows, 3), '')
        end as named_workflows
    from internal.night_failures
    cross join others
    where is_shown
)

select
    -- One owner's failing work is for that owner to mend, so it must not make a site or the pool urgent either.
    case
        when failing.is_down then 1
        when failing.failures < failing.tries / 2 then 2
        when failing.has_few_owners then 1
        when failing.dimension = 'owner' or failing.is_one_owners then 2
        when failing.dimension = 'site' or failing.others_failures >= failing.others_tries / 2 then 1
        else 2
    end as urgency,
    'failures' as topic,
    'failure_rate' as kind,
    case failing.dimension
        when 'pool' then 'pool'
        else concat(failing.dimension, ' ', coalesce(failing.culprit, 'unknown'))
    end as subject,
    case when failing.is_down then 100 else 100 * failing.failures / failing.tries end as size,
    {
        'execute_host': null::varchar,
        'site': case when failing.dimension = 'site' then failing.culprit end,
        'owner': case when failing.dimension = 'owner' then failing.culprit end,
        'workflow': case when len(failing.workflows) = 1 then failing.named_workflows end
    } as hits,
    failing.failures as how_many,
    failing.examples,
    case
        when failing.dimension = 'pool' then 'Jobs are failing across the pool'
        when failing.dimension = 'site'
            then concat(
                'Jobs', case when failing.is_one_owners and not failing.has_others then ' of ' || failing.owners[1] end,
                ' are failing at site ', failing.culprit
            )
        when failing.named_workflows is null then concat('Jobs of ', failing.culprit, ' are failing')
        else concat('Jobs are failing in ', failing.named_workflows, ' of ' || failing.culprit)
    end as what,
    concat(
        printf('%d of %d attempts', failing.failures, failing.tries),
        case
            when failing.dimension = 'owner' and failing.named_workflows is null and not failing.has_others
                then ' of ' || nullif(some_names(list_filter(failing.workflows, lambda own: own <> ''), 3), '')
        end,
        printf(' failed last night (%.0f%%', 100 * failing.failures / failing.tries),
        printf(', usually about %.0f%%', 100 * failing.usual_rate),
        ')',
        case when failing.dimension <> 'site' then ', at ' || nullif(some_names(failing.sites, 3), '') end,
        case when len(failing.hosts) = 1 then ', all on ' || nullif(failing.hosts[1], '') end,
        case when list_unique(failing.owners) > 1 then concat(', for ', list_unique(failing.owners), ' owners') end,
        case
            when failing.dimension = 'owner' then '. Ask the owner to look at why they ended'
            when failing.is_one_owners then '. Other owners did far better there, so check what these jobs need from it'
            when failing.is_down then '. The latest to start there all failed. Tell the site, or send jobs elsewhere'
            when failing.dimension = 'site' then '. Tell the site, or send jobs elsewhere'
            else '. Look for an exit code or a reason that they share'
        end
    ) as detail,
    night_failures_query(
        concat(
            ' and (outcome <> ''held'' or is_stopped_by_policy(outcome, reason_code, reason))',
            case failing.dimension
                when 'site' then ' and site = ' || quoted(failing.culprit)
                when 'owner' then ' and owner is not distinct from ' || quoted(failing.culprit)
            end,
            case
                when failing.dimension <> 'owner' or failing.has_others then null
                when failing.has_small_workflows then is_none_of('workflow', failing.sound_workflows)
                else ' and workflow in ' || quoted_list(list_sort(failing.workflows))
            end,
            is_none_of('execute_host', failing.hosts_left_out),
            is_none_of('site', failing.sites_left_out)
        ),
        thresholds.quick_seconds
    ) as query
from judged as failing
cross join internal.thresholds
