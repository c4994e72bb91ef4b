-- The rows of schedd_machines. An ad does not say which lake has its job's files, so that is worked out from four
-- clues. From the strongest to the weakest, the machine:
-- 1. has logs of the schedd's DAGs;
-- 2. is named as the schedd's host is;
-- 3. has a history file with the schedd's jobs;
-- 4. has a dagman.out without a node log, which names one of the schedd's jobs at about its time.
with files as (
    select stream, form, coalesce(path_machine(path), '') as machine from internal.streams
    where local_path(path) like '/%'
),

machines as (
    select distinct machine from files
    where machine <> ''
),

logs as (
    select distinct schedd, log_path from internal.timelines
    where log_path is not null and (node is not null or managed_dag_path is not null)
),

schedds as (
    select distinct schedd from internal.job_records
    union
    select schedd from internal.snapshot_times
    union
    select schedd from logs
),

unlogged as (
    select dag_path, node, cluster_id, started_at from internal.dagman_attempts
    anti join internal.node_jobs using (dag_path)
),

advertised as (
    select schedd, dag_path, node, cluster_id, submitted_at from internal.job_records
    union all
    select schedd, dag_path, node, cluster_id, submitted_at from internal.queue_records
),

clues as (
    select schedd, coalesce(path_machine(log_path), '') as machine, 8 as weight from logs
    union
    select schedds.schedd, machines.machine, 4 as weight
    from schedds
    inner join machines on starts_with(lower(slot_host(schedds.schedd)) || '.', lower(machines.machine) || '.')
    union
    select job_records.schedd, files.machine, 2 as weight
    from internal.job_records
    inner join files using (stream)
    where files.form = 'history'
    union
    select advertised.schedd, coalesce(path_machine(unlogged.dag_path), '') as machine, 1 as weight
    from unlogged
    inner join advertised using (cluster_id, node)
    where
        local_path(unlogged.dag_path) = local_path(advertised.dag_path)
        and abs(epoch(advertised.submitted_at) - epoch(unlogged.started_at)) <= 3600
),

ranked as (
    select
        schedd,
        machine,
        max(weight) = 8 as has_logs,
        rank() over (partition by schedd order by sum(weight) desc) = 1 as is_best
    from clues
    where schedd is not null
    group by schedd, machine
)

select
    schedd,
    nullif(max(ranked.machine) filter (where is_best), '') as machine,
    list_sort(list(ranked.machine)) as readers
from ranked
where is_best or has_logs
group by schedd
-- Machines that share a file system have the same logs, so any of them will do. Any other tie leaves it unknown.
having max(ranked.machine) <> '' and (count(*) = 1 or bool_and(has_logs))
