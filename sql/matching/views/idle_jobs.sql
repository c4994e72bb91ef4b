-- One row per job that has been idle for longer than alerts.long_idle_hours, or that no slot would match.
-- public: yes
-- column matching_slots: Slots, claimed or not, that as they are now meet the job's Requirements and accept the job.
-- column reason: Why it waits, as in idle_reasons.
select
    global_job_id, schedd, cluster_id, proc_id, owner, workflow, idle_seconds, request_cpus, request_memory_mb,
    request_gpus, is_unmatchable, lacking, matching_slots, reason
from idle_reasons
where is_unmatchable or idle_seconds > (select thresholds.long_idle_hours * 3600 from internal.thresholds)
