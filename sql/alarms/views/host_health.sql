-- One row per execute host, with its failures and evictions compared with those of the same work on other hosts.
-- public: yes
-- column failed: Attempts that ended with a signal, or with an exit code other than the job's success code.
-- column last_night_attempts: Attempts that ended last night, of all owners.
-- column last_night_bad: Those that failed, were held, or were evicted at once.
with counted as not materialized (
    select * from internal.job_attempts
    where execute_host is not null and counts_in_rates(outcome) and holds_a_slot(universe)
),

-- There may be tens of millions of attempts, so what is held in memory below has hashes in place of texts.
batches as (
    select hash(schedd, cluster_id) as cluster_key, max(proc_id) as last_proc from counted
    where proc_id > 0
    group by cluster_key
),

per_host_and_work as materialized (
    select
        hash(counted.execute_host) as host_key,
        work_key(counted.schedd, counted.cluster_id, batches.last_proc, counted.owner, counted.executable) as work,
        count(*) as attempts,
        count(case when counted.outcome <> 'succeeded' then 1 end) as bad
    from counted
    left join batches on hash(counted.schedd, counted.cluster_id) = batches.cluster_key
    group by host_key, work
),

shared_work as (
    select work, sum(attempts)::bigint as attempts, sum(bad)::bigint as bad from per_host_and_work
    group by work
    having count(*) > 1
),

-- Work that ran nowhere else says nothing about the host.
with_peers as (
    select own.*, everywhere.attempts - own.attempts as peer_attempts, everywhere.bad - own.bad as peer_bad
    from per_host_and_work as own
    inner join shared_work as everywhere using (work)
),

compared as (
    select
        host_key,
        sum(attempts * (peer_bad::double + 0.5) / (peer_attempts + 1)) as expected_bad,
        sum(columns('attempts$|bad$'))::bigint
    from with_peers
    group by host_key
),

hosts as (
    select
        execute_host,
        count(*) as attempts,
        count(*) filter (where outcome = 'failed') as failed,
        count(*) filter (where outcome in ('evicted', 'held')) as evicted
    from counted
    group by execute_host
),

summed as (
    select
        hosts.*,
        coalesce(compared.attempts, 0) as compared_attempts,
        coalesce(compared.bad, 0) as compared_bad,
        coalesce(compared.peer_attempts, 0) as peer_attempts,
        coalesce(compared.peer_bad, 0) as peer_bad,
        compared.expected_bad
    from hosts
    left join compared on hash(hosts.execute_host) = compared.host_key
)

select
    summed.*,
    night_hosts.is_black_hole is true as is_black_hole,
    coalesce(night_hosts.attempts, 0) as last_night_attempts,
    coalesce(night_hosts.bad, 0) as last_night_bad
from summed
left join night_hosts using (execute_host)
