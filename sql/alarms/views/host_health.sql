-- One row per execute host, with its failures and evictions compared with those of the same work on other hosts.
-- public: yes
-- column failed: Attempts that ended with a signal, or with an exit code other than the job's success code.
-- column last_night_attempts: Attempts that ended last night, of all owners.
-- column last_night_bad: Those that failed, were held, or were evicted at once.
with attempts as (
    select
        execute_host,
        owner,
        work_key(schedd, cluster_id, max(proc_id) over (partition by schedd, cluster_id), owner, executable) as work,
        outcome,
        outcome <> 'succeeded' as is_bad
    from internal.job_attempts
    where
        execute_host is not null and counts_in_rates(outcome)
        and holds_a_slot(universe)
),

per_work as (
    select
        execute_host,
        count(*) as attempts,
        count(*) filter (where outcome = 'failed') as failed,
        count(*) filter (where outcome in ('evicted', 'held')) as evicted,
        count(*) filter (where is_bad) as bad,
        sum(count(*)) over of_work - count(*) as peer_attempts,
        sum(count(*) filter (where is_bad)) over of_work - count(*) filter (where is_bad) as peer_bad
    from attempts
    group by execute_host, work
    window of_work as (partition by work)
),

-- Work that ran nowhere else says nothing about the host.
compared as (
    select
        *,
        case when peer_attempts > 0 then (peer_bad + 0.5) / (peer_attempts + 1) end as peer_rate
    from per_work
),

summed as (
    select
        execute_host,
        sum(attempts)::bigint as attempts,
        sum(failed)::bigint as failed,
        sum(evicted)::bigint as evicted,
        coalesce(sum(attempts) filter (where peer_attempts > 0), 0)::bigint as compared_attempts,
        coalesce(sum(bad) filter (where peer_attempts > 0), 0)::bigint as compared_bad,
        sum(peer_attempts)::bigint as peer_attempts,
        sum(peer_bad)::bigint as peer_bad,
        sum(attempts * peer_rate) as expected_bad
    from compared
    group by execute_host
)

select
    summed.*,
    night_hosts.is_black_hole is true as is_black_hole,
    coalesce(night_hosts.attempts, 0) as last_night_attempts,
    coalesce(night_hosts.bad, 0) as last_night_bad
from summed
left join night_hosts using (execute_host)
