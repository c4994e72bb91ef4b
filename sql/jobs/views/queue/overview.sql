-- One row per state, site and job type among the jobs queued now.
-- public: yes
-- export: whole
-- handed over: all
-- column site: Where the job runs, or a site at which a pending job may run.
select state, site, job_type, fsum(jobs) as jobs, sum(eligible_jobs)::bigint as eligible_jobs
from internal.queue_shares
group by state, site, job_type
