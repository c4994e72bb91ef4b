-- One row per host on which an attempt ended last night, and whether it is a black hole. A black hole is a host that
-- fails work which succeeds elsewhere, or fails job after job within seconds.
-- morning: worked out once
with last_night as not materialized (
    select * from internal.recent_attempts
    where ended_at > pool_now() - interval 24 hour and execute_host is not null
),

clusters as (
    select schedd, cluster_id, max(proc_id) as last_proc from last_night
    group by schedd, cluster_id
),

marked as (
    select *, false as is_repeat from last_night
    where vacate is null
    union all
    select *, row_number() over (partition by vacate order by started_at, job) > 1 from last_night
    where vacate is not null
),

ended as materialized (
    select
        marked.execute_host, marked.site, marked.owner, marked.started_at, marked.is_failure, marked.is_quick,
        marked.is_shown, marked.is_repeat, clusters.last_proc,
        work_key(marked.schedd, marked.cluster_id, clusters.last_proc, marked.owner, marked.executable) as work,
        coalesce(marked.owner, marked.schedd) as submitter,
        epoch(marked.started_at)::bigint // 3600 as start_hour
    from marked
    left join clusters on marked.cluster_id = clusters.cluster_id and marked.schedd is not distinct from clusters.schedd
),

-- Last night alone nearly always shows that the pool has three owners and two hosts. If not, the week is read.
seen as (
    select count(distinct owner) as owners, min(execute_host) <> max(execute_host) as has_several_hosts from ended
),

in_week as (
    select count(distinct owner) as owners, min(execute_host) <> max(execute_host) as has_several_hosts
    from attempts_between(week_began_at(), pool_now())
    where exists (
        select 1 from seen
        where seen.owners < 3 or seen.has_several_hosts is not true
    )
),

week as materialized (
    select
        greatest(seen.owners, in_week.owners) as owners,
        greatest(seen.has_several_hosts, in_week.has_several_hosts) as has_several_hosts
    from seen
    cross join in_week
),

-- Find how often the same work failed on other hosts. Each host counts equally, however many attempts it ran.
-- Otherwise a black hole that took most of the jobs would make the work itself look broken.
same_work as (
    select
        execute_host,
        work,
        avg(is_failure::integer) as own_vote,
        sum(count(*)) over of_work - count(*) as peers,
        ratio(sum(own_vote) over of_work - own_vote, count(*) over of_work - 1) as vote
    from ended
    group by execute_host, work
    window of_work as (partition by work)
),

-- Many users have a script for each job. So find the same for all jobs of the owner that started on other hosts in the
-- same hour of the clock, or in the hour before or after.
by_hour as materialized (
    select execute_host, submitter, start_hour, avg(is_failure::integer) as own_vote, count(*) as attempts from ended
    group by execute_host, submitter, start_hour
),

anywhere as (
    select
        submitter,
        start_hour,
        sum(sum(attempts)) over near as attempts,
        sum(sum(own_vote)) over near as votes,
        sum(count(*)) over near as voters
    from by_hour
    group by submitter, start_hour
    window near as (partition by submitter order by start_hour range between 1 preceding and 1 following)
),

-- Only failures are compared in this way.
failing_hours as (
    select *, start_hour + unnest([-1, 0, 1]) as near_hour from by_hour
    where own_vote > 0
),

here as (
    select
        own.execute_host,
        own.submitter,
        own.start_hour,
        sum(near.attempts) as attempts,
        sum(near.own_vote) as votes,
        count(*) as voters
    from failing_hours as own
    inner join by_hour as near
        on own.execute_host = near.execute_host and own.submitter = near.submitter and own.near_hour = near.start_hour
    group by own.execute_host, own.submitter, own.start_hour
),

same_owner as (
    select
        here.execute_host,
        submitter,
        start_hour,
        anywhere.attempts - here.attempts as peers,
        ratio(anywhere.votes - here.votes, anywhere.voters - here.voters) as vote
    from here
    inner join anywhere using (submitter, start_hour)
),

telling as materialized (
    select
        ended.execute_host, ended.site, ended.owner, ended.started_at, ended.is_failure, ended.is_quick,
        (same_work.vote * same_work.peers + 0.5) / (same_work.peers + 1) as peer_rate,
        (same_owner.vote * same_owner.peers + 0.5) / (same_owner.peers + 1) as owners_rate,
        true as has_ended
    from ended
    inner join same_work using (execute_host, work)
    left join same_owner using (execute_host, submitter, start_hour)
    -- A failure says nothing about the host if such jobs mostly fail elsewhere too. The job's own cluster is the best
    -- witness of that, if it ran elsewhere.
    where
        ended.submitter is not null and not ended.is_repeat and not (
            ended.is_failure and case
                when ended.last_proc > 0 and same_work.peers > 0 then same_work.vote > 0.6
                else same_work.vote > 0.6 or same_owner.vote > 0.5
            end is true
        )
    union all by name
    -- An attempt without a result that has run for a while shows that the host does not fail every job at once.
    select attempts.execute_host, attempts.started_at, false as is_failure, false as has_ended
    from internal.slot_attempts as attempts
    cross join internal.thresholds
    where
        attempts.started_at > pool_now() - interval 24 hour
        and (attempts.is_judged and attempts.ended_at <= pool_now()) is not true
        and seconds_between(attempts.started_at, least(attempts.ended_at, pool_now())) >= thresholds.quick_seconds
),

-- A streak is the failures after one good attempt and before the next. Order them by start rather than by end, because
-- jobs that started before the host broke may go on succeeding for hours.
good_starts as (
    select execute_host, started_at as good_at from telling
    where not is_failure
),

in_streaks as (
    select failures.*, good_starts.good_at
    from (
        select * from telling
        where telling.is_failure
    ) as failures
    asof left join good_starts
        on failures.execute_host = good_starts.execute_host and failures.started_at >= good_starts.good_at
),

of_hosts as materialized (
    select
        execute_host,
        max(site) as site,
        count(*) filter (where has_ended) as attempts,
        count(*) filter (where is_failure) as bad,
        count(peer_rate) as compared,
        count(peer_rate) filter (where is_failure) as compared_bad,
        sum(peer_rate) as expected_bad,
        max(started_at) filter (where not is_failure) as last_good_at
    from telling
    group by execute_host
),

streaks as (
    select
        execute_host,
        count(*) as bad,
        count(peer_rate) as compared_bad,
        count(*) filter (where is_quick) as quick,
        coalesce(list_unique(list(owner) filter (where is_quick)), 0)::bigint as quick_owners,
        max(started_at) filter (where is_quick) - min(started_at) filter (where is_quick) as quick_for,
        -- On the scale of the macro surprise: how unlikely these failures are, given their owners' jobs elsewhere.
        sum(-ln(owners_rate)) filter (where is_quick and owners_rate < 0.25) > 11 as is_unlike_owners,
        coalesce(good_at = last_good_at, last_good_at is null) as is_unbroken
    from in_streaks
    inner join of_hosts using (execute_host)
    group by execute_host, good_at, last_good_at
),

-- One owner's broken batch also fails at once, and may all land on one host. So quick failures point to the host only
-- if they hit several owners, or go on while the owner's jobs do well elsewhere. A pool of one or two owners cannot
-- show that.
with_verdict as (
    select
        streaks.*,
        case
            when streaks.quick >= thresholds.black_hole_jobs
                then
                    week.owners < 3 or streaks.quick_owners >= 3 or (streaks.quick_owners = 2 and streaks.is_unbroken)
                    or (streaks.is_unlike_owners and (streaks.quick_owners = 2 or streaks.quick_for >= interval 1 hour))
            when streaks.quick >= thresholds.black_hole_jobs / 2
                then streaks.quick_owners >= 2 and streaks.is_unlike_owners
        end as is_damning
    from streaks
    cross join week
    cross join internal.thresholds
),

worst_streaks as (
    select
        execute_host,
        max(bad) as bad_in_a_row,
        max(compared_bad) as compared_in_a_row,
        max({ 'attempts': quick, 'owners': quick_owners, 'is_unlike_owners': is_unlike_owners })
        filter (where is_damning) as quick_streak
    from with_verdict
    group by execute_host
),

hosts as (
    select
        execute_host,
        of_hosts.site,
        of_hosts.bad / of_hosts.attempts as bad_rate,
        of_hosts.compared,
        of_hosts.compared_bad,
        ratio(of_hosts.expected_bad, of_hosts.compared) as expected_rate,
        coalesce(worst_streaks.bad_in_a_row, 0) as bad_in_a_row,
        coalesce(worst_streaks.compared_in_a_row, 0) as compared_in_a_row,
        worst_streaks.quick_streak
    from of_hosts
    left join worst_streaks using (execute_host)
    where of_hosts.attempts > 0
),

with_neighbours as (
    select
        *,
        coalesce(
            ratio(sum(bad_rate) over of_site - bad_rate, count(*) over of_site - 1),
            ratio(sum(bad_rate) over () - bad_rate, count(*) over () - 1),
            0
        ) as neighbours_rate
    from hosts
    window of_site as (partition by site)
),

suspects as (
    select
        hosts.*,
        greatest(hosts.expected_rate, hosts.neighbours_rate, 0.01) as fair_rate,
        (
            hosts.compared_bad >= 5 and (hosts.compared_bad >= hosts.compared / 2 or hosts.bad_in_a_row >= 5)
            and surprise(hosts.compared_bad, hosts.compared, fair_rate) > 11
        )
        -- A long run of failures also counts, so that earlier good hours do not hide a host that has just broken.
        or (
            hosts.compared_in_a_row >= thresholds.black_hole_jobs and hosts.bad_rate >= 3 * hosts.neighbours_rate
            and surprise(hosts.compared_in_a_row, hosts.compared_in_a_row, fair_rate) > 11
        ) as is_worse_than_peers,
        (is_worse_than_peers or hosts.quick_streak is not null)
        and (hosts.neighbours_rate < 0.5 or count(*) over (partition by hosts.site) = 1 and is_worse_than_peers)
            as is_suspect
    from with_neighbours as hosts
    cross join internal.thresholds
),

-- If most hosts of a site are suspect, blame the site and not the hosts. If the pool has only one host, do not blame
-- it, because its faults cannot be told from those of its jobs.
judged as (
    select
        suspects.*,
        suspects.is_suspect and week.has_several_hosts
        and count(*) filter (where suspects.is_suspect) over of_site <= greatest(count(*) over of_site / 2, 1)
            as is_black_hole
    from suspects
    cross join week
    window of_site as (partition by suspects.site)
),

totals as (
    select
        execute_host,
        count(*) as attempts,
        count(*) filter (where is_failure) as bad,
        bool_or(is_failure and is_shown) as is_shown
    from ended
    group by execute_host
)

select
    totals.*,
    judged.expected_rate,
    judged.quick_streak,
    judged.is_worse_than_peers,
    judged.is_black_hole is true as is_black_hole
from totals
left join judged using (execute_host)
