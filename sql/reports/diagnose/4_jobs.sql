-- Jobs that are in no known DAG, by cluster and cause.
-- layout: own
-- needs: plain_jobs
select * exclude (members) from grouped_diagnoses('internal.plain_diagnoses', 'cluster_id')
order by schedd asc, cluster_id desc, jobs desc, proc_id asc
