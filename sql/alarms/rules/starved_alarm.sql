-- One row per user whose jobs have waited long while other users' jobs run and none of theirs does. If this is true of
-- several users in a group, and nobody in the group has run, the group gets one row instead.
-- needs: possible_waits
with lately as materialized (
    select last_night.now_at - to_seconds(thresholds.stalled_hours * 3600) as began_at, last_night.now_at
    from internal.last_night
    cross join internal.thresholds
),

-- A user whose attempts ended recently counts as served too, since short jobs can run entirely between two snapshots.
served as materialized (
    select charged_user, acct_group from internal.running_jobs
    union
    select coalesce(attempts.acct_user, attempts.owner), attempts.acct_group
    from internal.attempts
    inner join lately on attempts.ended_at > lately.began_at and attempts.ended_at <= lately.now_at
    where holds_a_slot(attempts.universe)
),

waiting as (
    select idle.*, coalesce(idle.acct_user, idle.owner) as who
    from internal.waiting_jobs as idle
    anti join served
        on
            coalesce(idle.acct_user, idle.owner) = served.charged_user
            and idle.acct_group is not distinct from served.acct_group
    cross join internal.thresholds
    where idle.idle_seconds > thresholds.long_idle_hours * 3600 and exists (select 1 from served as anyone)
),

grouped as (
    select
        *,
        acct_group is not null and count(distinct who) over (partition by acct_group) > 1
        and not exists (
            select 1 from served
            where served.acct_group = waiting.acct_group
        ) as is_whole_group
    from waiting
)

select
    2 as urgency,
    'queue' as topic,
    'starved' as kind,
    concat('group ', acct_group, case when not is_whole_group then ' user ' || min(who) end) as subject,
    count(*) as how_many,
    1 as size,
    min(seen_at - to_seconds(idle_seconds)) as began_at,
    whom_of(owner, acct_user, acct_group, schedd, null) as whom,
    case
        when is_whole_group then concat('Group ', acct_group, ' gets no slots')
        else concat(min(who), ' of group ' || acct_group, ' gets no slots')
    end as what,
    concat(
        printf('%d jobs have waited up to %s while others run: ', count(*), duration_text(max(idle_seconds))),
        coalesce(arg_max(reason, (idle_seconds, reason)), 'it is unknown whether a slot would match them')
    ) as detail,
    concat(
        'select * from waiting_jobs where acct_group is not distinct from ', quoted(acct_group),
        case
            when not is_whole_group then ' and coalesce(acct_user, owner) is not distinct from ' || quoted(min(who))
        end,
        ' and idle_seconds >= ', min(idle_seconds)
    ) as query
from grouped
group by acct_group, is_whole_group, case when not is_whole_group then who end
