-- One row per subject and day on which this load may have changed a row that is exported or summed by that day. A
-- subject is a kind of time by which rows are dated. Each changed_* has a table's changed rows, as they were and as
-- they are. A job's rows are joined with each other, so one changed row changes all of the job's days.
with job_keys as (
    select job_key from changed_logged_attempts
    union
    select job_key from changed_node_jobs
),

ids as materialized (
    select cluster_id, proc_id from changed_job_records
    union
    select cluster_id, proc_id from changed_timelines
    union
    select cluster_id, proc_id from changed_attempts
    union
    select cluster_id, proc_id from changed_plugin_transfers
    union
    select unnest([cluster_id, from_cluster]), unnest([proc_id, from_proc]) from changed_job_pairs
    union
    select cluster_id, proc_id from internal.timelines
    semi join job_keys using (job_key)
    union
    -- A copy's log no longer counts once its original has one.
    select job_pairs.cluster_id, job_pairs.proc_id from internal.job_pairs
    semi join changed_timelines as original
        on job_pairs.from_cluster = original.cluster_id and job_pairs.from_proc = original.proc_id
),

clusters as materialized (
    select distinct cluster_id from ids
),

ads as (
    select ended_at, last_started_at from changed_job_records
    union
    select ended_at, last_started_at from internal.job_records
    semi join clusters using (cluster_id)
    semi join ids using (cluster_id, proc_id)
    union
    select ended_at, last_started_at from internal.job_records
    semi join changed_distant_node_logs on cluster_id = logged_cluster_id
),

ledger as (
    select dated_at, slot_started_at, slot_ended_at, job_ended_at from changed_attempts
    union
    select dated_at, slot_started_at, slot_ended_at, job_ended_at from internal.attempts
    semi join clusters using (cluster_id)
    semi join ids using (cluster_id, proc_id)
),

logged as (
    select job_key, first_event_at from changed_timelines
    union
    select job_key, first_event_at from internal.timelines
    semi join clusters using (cluster_id)
    semi join ids using (cluster_id, proc_id)
),

dags as (
    select dag_path from changed_dagman_executions
    union
    select dag_path from changed_dag_logs
    union
    select dag_path from changed_dag_evidence
    union
    select dag_path from changed_node_jobs
    union
    select dag_path from internal.node_jobs
    semi join changed_timelines using (job_key)
    union
    select node_jobs.dag_path from internal.node_jobs
    inner join internal.timelines using (job_key)
    semi join changed_job_words on timelines.global_job_id = changed_job_words.global_job_id
    union
    -- DAGMan's own job is found by its cluster, or by its log.
    select dag_path from internal.dagman_executions
    semi join changed_timelines on dagman_cluster_id = cluster_id
    union
    select dag_path from internal.dag_logs
    semi join changed_timelines on log_path = managed_dag_path || '.dagman.log'
),

times (subject, happened_at) as (
    select 'job_end', ended_at from ads
    union all
    select 'job_end', job_ended_at from ledger
    where job_ended_at is not null
    union all
    select 'job_end', ended_at from changed_logged_attempts
    where has_resources
    union all
    select 'job_end', ended_at from internal.logged_attempts
    semi join logged using (job_key)
    where has_resources
    union all
    select 'attempt', dated_at from ledger
    union all
    select 'transfer', last_started_at from ads
    union all
    select 'transfer', last_started_at from changed_held_jobs
    union all
    select 'transfer', last_started_at from internal.held_jobs
    semi join ids using (cluster_id, proc_id)
    union all
    select 'transfer', started_at from changed_plugin_transfers
    union all
    select 'transfer', started_at from internal.plugin_transfers
    semi join clusters using (cluster_id)
    semi join ids using (cluster_id, proc_id)
    union all
    select 'transfer', started_at from internal.plugin_transfers
    semi join changed_transfer_streams using (stream)
    union all
    select 'first_event', first_event_at from logged
    union all
    select 'run', ended_at from changed_run_records
    union all
    select 'event', event_at from changed_event_copies
    union all
    select 'snapshot', snapshot_at from changed_queue_records
    union all
    select 'snapshot', snapshot_at from internal.queue_records
    semi join changed_distant_node_logs on cluster_id = logged_cluster_id
    union all
    select 'node', started_at from changed_dag_nodes
    union all
    select 'node_attempt', started_at from changed_dagman_attempts
    union all
    select 'node_attempt', started_at from internal.dagman_attempts
    semi join dags using (dag_path)
    union all
    select 'sample', sampled_at from changed_share_records
    union all
    select 'sample', modified_at from changed_streams
    where form in ('machines', 'sample')
    union all
    -- The parts of one sample can lie on both sides of midnight.
    select 'sample', sampled_at + unnest([interval '-1 hour', interval '1 hour']) from changed_capacity_parts
),

in_slots as (
    select distinct slot_started_at::date as first_day, slot_ended_at::date as last_day from ledger
),

days as (
    select subject, happened_at::date as day from times
    union
    select 'in_slot', first_day + unnest(range(last_day - first_day + 1))::integer from in_slots
)

select state.loaded_through as run, days.subject, days.day
from days
cross join internal.state
