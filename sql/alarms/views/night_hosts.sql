-- One row per host on which an attempt ended last night, and whether it is a black hole. A black hole is a host that
-- fails work which succeeds elsewhere, or fails job after job within seconds.
with ended as (
    select
        *,
        is_failure as is_bad,
        work_key(schedd, cluster_id, max(proc_id) over (partition by schedd, cluster_id), owner, executable) as work
    from internal.recent_attempts
    where is_last_night and execute_host is not null
),

-- Find how often the same work went wrong on other hosts. Each host counts equally, however many attempts it ran.
-- Otherwise a black hole that took most of the jobs would make the work itself look broken.
votes as (
    select
        execute_host,
        work,
        sum(count(*)) over of_work - count(*) as peer_attempts,
        ratio(sum(avg(is_bad::integer)) over of_work - avg(is_bad::integer), count(*) over of_work - 1) as peer_vote
    from ended
    group by execute_host, work
    window of_work as (partition by work)
),

-- Work that mostly fails elsewhere too says nothing about the host.
telling as (
    select
        ended.*,
        (votes.peer_vote * votes.peer_attempts + 0.5) / (votes.peer_attempts + 1) as peer_rate,
        -- Number the runs of consecutive bad attempts. Order them by start rather than by end, because jobs that
        -- started before the host broke may go on succeeding for hours.
        count(*) filter (where not ended.is_bad) over (
            partition by ended.execute_host order by ended.started_at, ended.is_bad
        ) as streak
    from ended
    inner join votes using (execute_host, work)
    where (votes.peer_vote > 0.6) is not true
),

streaks as (
    select
        *,
        count(*) filter (where is_bad) over of_streak as bad_in_a_row,
        count(peer_rate) filter (where is_bad) over of_streak as compared_in_a_row,
        count(*) filter (where is_bad and is_quick) over of_streak as quick_in_a_row
    from telling
    window of_streak as (partition by execute_host, streak)
),

hosts as (
    select
        execute_host,
        max(site) as site,
        avg(is_bad::integer) as bad_rate,
        count(peer_rate) as compared,
        count(peer_rate) filter (where is_bad) as compared_bad,
        avg(peer_rate) as expected_rate,
        max(bad_in_a_row) as bad_in_a_row,
        max(compared_in_a_row) as compared_in_a_row,
        max(quick_in_a_row) as quick_in_a_row
    from streaks
    group by execute_host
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
        -- A long run of bad attempts also counts, so that earlier good hours do not hide a host that has just broken.
        or (
            hosts.compared_in_a_row >= thresholds.black_hole_jobs and hosts.bad_rate >= 3 * hosts.neighbours_rate
            and surprise(hosts.compared_in_a_row, hosts.compared_in_a_row, fair_rate) > 11
        ) as is_worse_than_peers,
        (is_worse_than_peers or hosts.quick_in_a_row >= thresholds.black_hole_jobs)
        and (hosts.neighbours_rate < 0.5 or count(*) over (partition by hosts.site) = 1 and is_worse_than_peers)
            as is_suspect
    from with_neighbours as hosts
    cross join internal.thresholds
),

-- If most hosts of a site are suspect, blame the site and not the hosts. If the pool has only one host, do not blame
-- it, because its faults cannot be told from those of its jobs.
judged as (
    select
        *,
        is_suspect
        and count(*) filter (where is_suspect) over of_site <= greatest(count(*) over of_site / 2, 1)
        and (select min(week.execute_host) <> max(week.execute_host) from internal.recent_attempts as week)
            as is_black_hole
    from suspects
    window of_site as (partition by site)
),

totals as (
    select
        execute_host,
        count(*) as attempts,
        count(*) filter (where is_bad) as bad,
        bool_or(is_bad and is_shown) as is_shown
    from ended
    group by execute_host
)

select
    totals.*,
    judged.site,
    judged.compared,
    judged.compared_bad,
    judged.expected_rate,
    judged.quick_in_a_row,
    judged.is_worse_than_peers,
    judged.is_black_hole is true as is_black_hole
from totals
left join judged using (execute_host)
