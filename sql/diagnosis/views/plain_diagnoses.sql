-- The rows of job_diagnoses_of, less the jobs that dag_diagnoses answers for because their DAG is known.
select * from job_diagnoses_of(null)
anti join internal.dagman_attempts using (node, cluster_id)
