-- The chosen job on one line, as condor_q would list it.
select
    concat_ws('  ', cluster_id || '.' || proc_id, schedd, owner, submitted_at, status, execute_host) || chr(10) as text
from internal.known_jobs
where is_chosen_job($job, global_job_id, schedd, cluster_id, proc_id)
