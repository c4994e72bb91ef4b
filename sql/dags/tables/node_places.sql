-- One row per logged job of a DAG node, with its DAG if that can be worked out.
-- write: replace by (job_key) in node_jobs_to_place
-- read back: job_key ubigint, node varchar, dag_path varchar, scope varchar
-- column scope: A key that the jobs of one DAG share. It is the DAG's path if known, and else is made from the job's
--   log, its DAGMan job or its cluster.
with jobs_of_nodes as (
    select * from internal.timelines
    semi join node_jobs_to_place using (job_key)
    where node is not null
),

-- There are two clues to a job's DAG. A dagman.out that names the job outweighs a DAG that merely uses the job's log.
clues as (
    select jobs_of_nodes.job_key, dag_logs.dag_path, 1 as weight
    from jobs_of_nodes
    inner join internal.dag_logs using (log_path)
    union
    select jobs_of_nodes.job_key, dagman_attempts.dag_path, 2 as weight
    from jobs_of_nodes
    inner join internal.dagman_attempts using (node, cluster_id)
    where (abs(epoch(jobs_of_nodes.first_event_at) - epoch(dagman_attempts.started_at)) > 86400 * 7) is not true
),

weighed as (
    select job_key, dag_path from clues
    group by job_key, dag_path
    qualify rank() over (partition by job_key order by sum(weight) desc) = 1
),

dags as (
    select job_key, min(dag_path) as dag_path from weighed
    group by job_key
    having count(*) = 1
)

select
    job_key,
    jobs_of_nodes.node,
    dags.dag_path,
    coalesce(
        dags.dag_path,
        -- Add the schedd, because several can share a log. Drop its port, which old schedds change at every start.
        jobs_of_nodes.log_path || concat('#', split_part(jobs_of_nodes.schedd, ':', 1)),
        jobs_of_nodes.schedd || '#' || jobs_of_nodes.dagman_cluster_id,
        concat(jobs_of_nodes.schedd, '#', jobs_of_nodes.cluster_id)
    ) as scope
from jobs_of_nodes
left join dags using (job_key)
