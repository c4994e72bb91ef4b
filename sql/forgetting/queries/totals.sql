-- One row per group and project, with sums that forgetting must not change.
with spells as (
    select
        acct_group, project, cores, gpus, memory_mb, slot_seconds, slot_started_at as began_at,
        seconds_between(waiting_from, slot_started_at) as waited_seconds
    from internal.counted_attempts
    union all by name
    select acct_group, waiting_from as began_at, seconds_between(waiting_from, ended_at) as waited_seconds
    from internal.unserved_waits
)

select
    acct_group,
    project,
    count(*) as spells,
    coalesce(sum((cores * slot_seconds)::hugeint), 0) as core_seconds,
    coalesce(sum((gpus * slot_seconds)::hugeint), 0) as gpu_seconds,
    coalesce(sum((memory_mb * slot_seconds)::hugeint), 0) as memory_mb_seconds,
    coalesce(sum(waited_seconds::hugeint), 0) as waited_seconds,
    coalesce(sum(epoch(began_at)::hugeint), 0) as beginnings
from spells
group by acct_group, project
