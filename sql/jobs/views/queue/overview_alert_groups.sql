-- One row per alert, site, workflow and schedd, with the ids of its jobs.
-- public: yes
-- column jobs: Jobs with this alert. A job that may run at several sites counts as one, and is not split among them.
-- column site: Where it runs, else its desired sites, with commas between.
select
    alert,
    site,
    workflow,
    schedd,
    count(*) as jobs,
    string_agg(cluster_id || '.' || proc_id, ' ' order by cluster_id, proc_id) as job_ids,
    max(reason) as reason
from internal.overview_alerts
group by alert, site, workflow, schedd
