-- One row per job that any source knows.
-- public: yes
-- column status: From history, else the last snapshot that had it, else its log. NULL if none says.
-- column known_at: The time of the latest record or snapshot that has the job.
with sightings as (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, status, exit_code, exit_signal, submitted_at, ended_at,
        site, execute_host, dag_path, node, 1 as preference, ended_at as seen_at
    from internal.jobs
    union all by name
    select
        global_job_id, schedd, cluster_id, proc_id, owner, status, submitted_at, site, execute_host, dag_path, node,
        2 as preference, snapshot_at as seen_at
    from internal.queue_snapshots
    union all by name
    select
        timelines.global_job_id, timelines.schedd, timelines.cluster_id, timelines.proc_id, timelines.job_key,
        timelines.exit_code, timelines.exit_signal, timelines.submitted_at, timelines.execute_host, timelines.node,
        node_jobs.dag_path as logged_dag_path,
        coalesce(timelines.terminated_at, timelines.removed_at) as ended_at,
        case
            when timelines.terminated_at is not null then 'completed'
            when timelines.removed_at is not null then 'removed'
        end as status,
        3 as preference,
        timelines.last_event_at as seen_at
    from internal.timelines
    left join internal.node_jobs using (job_key)
    union all by name
    select
        global_job_id, schedd, cluster_id, proc_id, owner, submitted_at, site, execute_host, 4 as preference,
        ended_at as seen_at
    from internal.job_runs
)

select
    global_job_id,
    schedd,
    cluster_id,
    proc_id,
    max(job_key) as job_key,
    coalesce(max(logged_dag_path), max(dag_path)) as dag_path,
    arg_min(
        columns('^(owner|status|exit_code|exit_signal|submitted_at|ended_at|site|execute_host|node)$'),
        (preference, -coalesce(epoch(seen_at), 0))
    ),
    max(seen_at) as known_at
from sightings
group by global_job_id, schedd, cluster_id, proc_id, case when global_job_id is null then job_key end
