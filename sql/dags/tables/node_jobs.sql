-- One row per logged job of a DAG node, with its DAG and whether a later job took its place.
-- write: replace by (scope, node) in changed_scopes
-- about logged job: job_key
-- about dag: dag_path
-- follows logged job: job_key
with placed as (
    select timelines.*, node_places.dag_path, node_places.scope
    from internal.node_places
    semi join changed_scopes using (scope, node)
    inner join internal.timelines using (job_key)
),

kickstarts as (
    select
        dag_evidence.dag_path,
        dag_evidence.node,
        dagman_attempts.cluster_id,
        max(dag_evidence.kickstart_seconds) as kickstart_seconds
    from internal.dag_evidence
    left join internal.dagman_attempts using (dag_path, execution_key, node, attempt)
    semi join placed using (dag_path)
    where dag_evidence.role = 'kickstart'
    group by all
),

-- A node submits a whole cluster, and the result of its POST script applies to every proc in that cluster.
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

-- A job is replanned if the node has a later job. The exception is a job that succeeded and whose successor is in
-- another log, which means that the whole DAG was run again.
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
    placed.scope,
    placed.acct_group,
    followed.is_replanned,
    followed.is_post_success,
    -- Without a dagman.out, a kickstart record cannot be tied to a cluster. It then belongs to the node's last job,
    -- whose record overwrote the earlier ones.
    coalesce(of_job.kickstart_seconds, case when not followed.is_replanned then of_node.kickstart_seconds end)
        as kickstart_seconds
from placed
inner join followed using (scope, node, cluster_id)
left join kickstarts as of_job
    on placed.dag_path = of_job.dag_path and placed.node = of_job.node and placed.cluster_id = of_job.cluster_id
left join kickstarts as of_node
    on placed.dag_path = of_node.dag_path and placed.node = of_node.node and of_node.cluster_id is null
