create or replace temp table new_attempts as
with steps as (
    select
        *,
        kind in ('job_failed', 'job_signalled', 'aborted', 'submit_failed') as is_job_trouble,
        kind in ('pre_failed', 'pre_signalled', 'post_failed', 'post_signalled') as is_script_trouble,
        case
            when kind like 'pre%' then 'pre_script'
            when kind like 'post%' then 'post_script'
            when kind in ('submitting', 'submit_failed') then 'submitting'
            when kind in ('submit', 'cluster_submit', 'released', 'evicted') then 'queued'
            when kind in ('globus_submit', 'grid_submit') then 'grid_queued'
            when kind = 'execute' then 'running'
            when kind = 'held' then 'held'
            when kind = 'terminated' or kind like 'job%' then 'terminated'
        end as stage
    from staged_steps
    semi join new_executions using (stream, execution_key)
    where node is not null
),

holds as (
    select stream, execution_key, node, attempt, arg_min(message, line) as reason, arg_min(proc_id, line) as proc_id
    from (
        select * from steps
        where kind in ('held', 'released', 'execute', 'terminated')
        qualify row_number() over (partition by stream, execution_key, node, attempt, proc_id order by line desc) = 1
    ) as last_words
    where kind = 'held'
    group by stream, execution_key, node, attempt
),

summed as (
    select
        stream,
        execution_key,
        node,
        attempt,
        min(logged_at) filter (where stage is not null) as started_at,
        max(logged_at) filter (where stage is not null or kind = 'aborted') as ended_at,
        arg_max(stage, line) filter (where kind not like 'post%' or stage = 'post_script') as last_stage,
        max(cluster_id) filter (where cluster_id > 0) as cluster_id,
        arg_max(kind, line) filter (where stage = 'pre_script') as pre_kind,
        arg_max(code, line) filter (where stage = 'pre_script') as pre_code,
        arg_max(kind, line) filter (where stage = 'post_script') as post_kind,
        arg_max(code, line) filter (where stage = 'post_script') as post_code,
        -- When one proc fails DAGMan removes the others, so the first trouble is the real one.
        arg_min(kind, line) filter (where is_job_trouble) as job_kind,
        arg_min_null(code, line) filter (where is_job_trouble) as job_code,
        arg_min_null(proc_id, line) filter (where is_job_trouble) as failed_proc_id,
        min(line) filter (where is_job_trouble or is_script_trouble) as trouble_line,
        max(line) filter (where is_job_trouble or is_script_trouble or kind like '%succeeded') as result_line,
        count(*) filter (where kind = 'job_succeeded') >= greatest(count(*) filter (where kind = 'submit'), 1)
            as is_job_success,
        max(message) filter (where kind = 'submit_failed') as submit_error,
        bool_or(kind = 'list_name') as is_listed,
        max(code) filter (where kind = 'list_value') as listed_code,
        max(message) filter (where kind = 'list_error') as listed_error,
        max(message) filter (where kind = 'list_submit') as listed_submit_file,
        bool_or(kind = 'final') as is_final,
        bool_or(kind = 'service') as is_service,
        bool_or(is_replayed) as is_replayed,
        bool_and(kind in ('retry', 'service')) as is_only_planned
    from steps
    group by stream, execution_key, node, attempt
),

judged as (
    select
        summed.*,
        new_executions.dag_path,
        new_executions.is_latest,
        holds.reason as hold_reason,
        coalesce(summed.failed_proc_id, holds.proc_id, 0) as proc_id,
        summed.result_line = max(summed.result_line) filter (where summed.result_line < new_executions.abort_line)
            over (partition by summed.stream, summed.execution_key) as is_abort_trigger,
        case
            when summed.pre_kind in ('pre_failed', 'pre_signalled') then 'pre_script'
            when summed.job_kind = 'submit_failed' then 'submit_failed'
            when summed.job_kind = 'job_failed' then 'job_exit'
            when summed.job_kind = 'job_signalled' then 'job_signal'
            when holds.node is not null then 'held'
            when summed.job_kind = 'aborted' then 'removed'
            when summed.post_kind in ('post_failed', 'post_signalled') then 'post_script'
            -- At a low debug level, the closing list is all that DAGMan writes.
            when summed.listed_error ilike 'PRE script%' then 'pre_script'
            when summed.listed_error ilike '%submit failed%' then 'submit_failed'
            when summed.listed_error ilike '%DAGMAN error 0 and POST%' or summed.listed_error ilike 'POST script%'
                then 'post_script'
            when summed.listed_code = -1002 or summed.listed_error like '%ABORTED%' then 'removed'
            when summed.listed_error ilike '%signal%' then 'job_signal'
            when summed.is_listed then 'job_exit'
        end as trouble,
        case
            when summed.trouble_line > new_executions.stop_line and not summed.is_final then 'interrupted'
            when summed.is_listed then 'failed'
            when summed.pre_kind = 'pre_skipped' or summed.post_kind = 'post_succeeded' then 'succeeded'
            when summed.post_kind in ('post_failed', 'post_signalled') then 'failed'
            when summed.post_kind is null and summed.trouble_line is not null then 'failed'
            when summed.post_kind is null and summed.is_job_success then 'succeeded'
            when new_executions.status <> 'running' or not new_executions.is_latest then 'interrupted'
            when holds.node is not null then 'held'
            else 'running'
        end as result
    from summed
    inner join new_executions using (stream, execution_key)
    left join holds using (stream, execution_key, node, attempt)
)

select
    * exclude (is_abort_trigger),
    is_abort_trigger is true as is_abort_trigger,
    case
        -- ABORT-DAG-ON can name the exit code 0.
        when is_abort_trigger and (trouble is null or result = 'succeeded')
            then case when last_stage in ('pre_script', 'post_script') then last_stage else 'job_exit' end
        when result = 'interrupted' then case when trouble = 'held' then 'held' else 'removed' end
        when result <> 'succeeded' then trouble
    end as cause,
    case
        when pre_kind = 'pre_succeeded' then 0
        when pre_kind in ('pre_failed', 'pre_skipped') then pre_code
        when pre_kind is null and trouble = 'pre_script' and listed_code > 0 then listed_code
    end as pre_exit_code,
    case when pre_kind = 'pre_signalled' then pre_code end as pre_exit_signal,
    case
        when job_kind = 'job_failed' then job_code
        when job_kind is null and is_job_success then 0
        when job_kind is null and trouble = 'job_exit'
            then try_cast(regexp_extract(listed_error, 'status (\d+)', 1) as bigint)
    end as job_exit_code,
    case
        when job_kind = 'job_signalled' then job_code
        when job_kind is null and trouble = 'job_signal'
            then try_cast(regexp_extract(listed_error, 'signal (\d+)', 1) as bigint)
    end as job_exit_signal,
    case
        when post_kind = 'post_succeeded' then 0
        when post_kind = 'post_failed' then post_code
        when post_kind is null and trouble = 'post_script' and listed_code > 0 then listed_code
    end as post_exit_code,
    case when post_kind = 'post_signalled' then post_code end as post_exit_signal,
    case trouble when 'held' then hold_reason when 'submit_failed' then submit_error end as message
from judged
