-- One row of timelines per job whose events are to be forgotten. A log names no owner, so a job without an ad is a
-- person's if its DAG is, or if its log lies in a folder of their name.
with dags as (
    select dag_path from due_dags
    where is_by_name
),

of_dags as (
    select job_key from internal.node_jobs
    semi join dags using (dag_path)
    union
    select timelines.job_key from internal.timelines
    semi join dags on timelines.managed_dag_path = dags.dag_path
),

read_again as (
    select job_key from internal.forgotten_attempts
    -- What another machine has forgotten is no order here. Its streams' paths begin with its name.
    semi join internal.streams on forgotten_attempts.stream = streams.stream and streams.path = 'forgotten jobs'
),

unowned as materialized (
    select job_key, log_path, first_event_at, last_event_at, global_job_id, terminated_at, removed_at
    from internal.timelines
    where owner is null
),

due as (
    select job_key from internal.timelines
    semi join covered_ids using (global_job_id)
    union
    select job_key from unowned
    semi join of_dags using (job_key)
    union
    select job_key from internal.timelines
    semi join read_again using (job_key)
    union
    select unowned.job_key from unowned
    inner join ordered_names on contains(unowned.log_path, '/' || ordered_names.name || '/')
    where epoch(unowned.first_event_at) <= ordered_names.until
    union
    select unowned.job_key from unowned
    cross join ordered_age
    where
        unowned.global_job_id is null
        and epoch(unowned.last_event_at) < case
            when coalesce(unowned.terminated_at, unowned.removed_at) is null then ordered_age.silent_before
            else ordered_age.before
        end
)

select * from internal.timelines
semi join due using (job_key)
