-- The newest ad of each job in this load.
create or replace temp table new_jobs as
select
    job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as job_id,
    max([stream, position]) as place
from staged_jobs
group by job_id
