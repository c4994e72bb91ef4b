insert into internal.node_jobs by name
with jobs_of_nodes as (
    select * from internal.timelines
    where node in (select dirty_nodes.node from dirty_nodes)
),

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
),

kickstarts as (
    select
        dag_evidence.dag_path,
        dag_evidence.node,
        dagman_attempts.cluster_id,
        max(dag_evidence.kickstart_seconds) as kickstart_seconds
    from internal.dag_evidence
    left join internal.dagman_attempts using (dag_path, execution_key, node, attempt)
    where dag_evidence.role = 'kickstart' and dag_evidence.node in (select dirty_nodes.node from dirty_nodes)
    group by all
),

placed as (
    select
        jobs_of_nodes.*,
        dags.dag_path,
        coalesce(
            dags.dag_path,
            -- Schedds can share a log. An old schedd takes another port whenever it starts.
            jobs_of_nodes.log_path || concat('#', split_part(jobs_of_nodes.schedd, ':', 1)),
            jobs_of_nodes.schedd || '#' || jobs_of_nodes.dagman_cluster_id,
            concat(jobs_of_nodes.schedd, '#', jobs_of_nodes.cluster_id)
        ) as scope
    from jobs_of_nodes
    left join dags using (job_key)
),

-- A node's job is a cluster, and its POST script speaks for every proc of that.
clusters as (
    select
        scope,
        node,
        cluster_id,
        min(first_event_at) as first_event_at,
        min(log_key) as log_key,
        bool_and(is_post_success) as is_post_success,
        coalesce(bool_and(is_post_success), bool_and(exit_code is not distinct from 0)) as is_success
    from placed
    group by scope, node, cluster_id
),

-- Running a whole DAG again, into a fresh log, does not undo a job that succeeded.
followed as (
    select
        *,
        lead(cluster_id) over in_order is not null
        and (not is_success or lead(log_key) over in_order is not distinct from log_key) as is_replanned
    from clusters
    window in_order as (partition by scope, node order by first_event_at, cluster_id)
)

select
    placed.job_key,
    placed.node,
    placed.dag_path,
    followed.is_replanned,
    followed.is_post_success,
    -- Without a dagman.out, the one record that is left is the last job's.
    coalesce(of_job.kickstart_seconds, case when not followed.is_replanned then of_node.kickstart_seconds end)
        as kickstart_seconds
from placed
inner join followed using (scope, node, cluster_id)
left join kickstarts as of_job
    on placed.dag_path = of_job.dag_path and placed.node = of_job.node and placed.cluster_id = of_job.cluster_id
left join kickstarts as of_node
    on placed.dag_path = of_node.dag_path and placed.node = of_node.node and of_node.cluster_id is null
