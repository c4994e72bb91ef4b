-- One row per execution attempt, combining event logs, epoch records, the job's ad and queue snapshots. The attempts of
-- a routed or forwarded job are counted only once.
-- public: yes
-- dated by: coalesce(started_at, ended_at)
-- days from: attempts.dated_at
-- export: daily
-- handed over: all
-- column outcome: succeeded, failed, evicted, held, removed or running.
-- column started_at: When it began to execute; without a log, when it got its slot.
-- column pending_seconds: Seconds waited for this attempt.
-- column run_seconds: Seconds from started_at to ended_at.
-- column source: The best of the sources that know it: log, epoch, startd, history or queue.
-- column reason: Why it was evicted, held or removed.
-- column reason_code: The hold code, or the VacateReasonCode.
-- column cores: Cores of its slot, on all of its hosts.
-- column gpus: GPUs of its slot, on all of its hosts.
-- column memory_mb: Memory of its slot, on all of its hosts, in MiB.
-- column slot_seconds: Seconds for which it held the slot, transfers included; if it is running, up to its latest
--   snapshot. NULL for a job that holds no slot.
-- column core_hours: Its cores times its hours in the slot.
-- column gpu_hours: Its GPUs times its hours in the slot.
-- column input_seconds: Seconds of input transfer.
-- column output_seconds: Seconds of output transfer.
select
    global_job_id, schedd, cluster_id, proc_id, owner, dag_path, attempt, is_last, execute_host, queued_at, started_at,
    ended_at, exit_code, exit_signal, core_file,
    cpu_seconds as run_cpu_seconds,
    total_cpu_seconds, run_sent_bytes, run_received_bytes, total_sent_bytes, total_received_bytes, site, outcome,
    source, executable, universe,
    seconds_between(queued_at, started_at) as pending_seconds,
    seconds_between(started_at, ended_at) as run_seconds,
    reason, reason_code, acct_group, acct_user, project, workflow, cores, gpus, memory_mb, memory_usage_mb,
    slot_seconds,
    cores * slot_seconds / 3600 as core_hours,
    gpus * slot_seconds / 3600 as gpu_hours,
    input_seconds, output_seconds
from internal.counted_attempts
where not is_estimate and in_scope(dated_at, schedd, owner, acct_user, acct_group, dag_path)
