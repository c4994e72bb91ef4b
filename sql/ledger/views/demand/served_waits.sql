-- One row per start of a job in a slot whose wait is known, without any time on hold or deferred.
select acct_group, cores, gpus, memory_mb, epoch(slot_started_at) - epoch(waiting_from) as waited_seconds
from internal.counted_attempts
where waiting_from is not null and in_scope(slot_started_at, schedd, owner, acct_user, acct_group, dag_path)
