-- One row per logged job of a DAG node, with its DAG if that can be worked out.
-- write: replace by (job_key) in node_jobs_to_place
-- read back: job_key ubigint, node varchar, dag_path varchar, scope varchar
-- column scope: A key that the jobs of one DAG share. It is the DAG's path if known, and else is made from the job's
--   log, its DAGMan job or its cluster.
with chosen as (
    select * from internal.timelines
    semi join node_jobs_to_place using (job_key)
    where node is not null
),

-- A job that is only in a global EventLog has no log_path to say which machine it is of.
in_distant_event_logs as (
    select event_copies.job_key, max(streams.path) as event_log_path
    from internal.event_copies
    inner join internal.streams using (stream)
    semi join chosen using (cluster_id)
    where streams.log_key = 0 and streams.path not like '/%'
    group by event_copies.job_key
),

jobs_of_nodes as (
    select chosen.*, path_machine(coalesce(chosen.log_path, in_distant_event_logs.event_log_path)) as machine
    from chosen
    left join in_distant_event_logs using (job_key)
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
    where
        (abs(epoch(jobs_of_nodes.first_event_at) - epoch(dagman_attempts.started_at)) > 86400 * 7) is not true
        and jobs_of_nodes.machine is not distinct from path_machine(dagman_attempts.dag_path)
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
