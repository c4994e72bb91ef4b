-- One row per attempt of a node in an execution, according to dagman.out. An attempt is one try of the node's PRE
-- script, job and POST script. If DAGMan announced an attempt but did not begin it, is_only_planned is set.
-- write: replace by (dag_path, execution_key) in new_executions
-- forget: by (dag_path) in staged_moved_dags
-- about dag: dag_path
with tolerated as (
    select stream, execution_key, node, attempt, true as is_tolerated
    from staged_steps
    inner join new_executions using (stream, execution_key)
    left join staged_nodes using (stream, node)
    where staged_nodes.tolerance is not null or new_executions.tolerance > 0
    group by stream, execution_key, node, attempt, staged_nodes.tolerance, new_executions.tolerance
    having
        not bool_or(staged_steps.kind = 'list_name')
        and count(distinct proc_id) filter (where staged_steps.kind in ('job_failed', 'job_signalled')) <= case
            when staged_nodes.tolerance is null then new_executions.tolerance
            when not ends_with(staged_nodes.tolerance, '%') then staged_nodes.tolerance::bigint
            else
                count(*) filter (where staged_steps.kind = 'submit') * rtrim(staged_nodes.tolerance, '%')::bigint // 100
        end
),

-- A job whose failure DAGMan tolerates counts as one that succeeded.
forgiven as (
    select
        staged_steps.* exclude (kind, is_failure),
        tolerated.is_tolerated is true and staged_steps.kind in ('job_failed', 'job_signalled') as is_forgiven,
        if(is_forgiven, 'job_succeeded', staged_steps.kind) as kind,
        staged_steps.is_failure and not is_forgiven as is_failure
    from staged_steps
    semi join new_executions using (stream, execution_key)
    left join tolerated using (stream, execution_key, node, attempt)
    where staged_steps.node is not null
),

steps as (
    select
        forgiven.*,
        instants.logged_at,
        forgiven.is_failure and (forgiven.stage like '%script') is not true as is_job_failure
    from forgiven
    left join instants on forgiven.stream = instants.stream and forgiven.stamp = instants.position
),

holds as (
    select stream, execution_key, node, attempt, arg_min(message, line) as reason, arg_min(proc_id, line) as proc_id
    from (
        select * from steps
        where kind in ('held', 'released', 'execute', 'terminated')
        qualify row_number() over (partition by stream, execution_key, node, attempt, proc_id order by line desc) = 1
    ) as last_lines
    where kind = 'held'
    group by stream, execution_key, node, attempt
),

-- A job is restarting if it started 10 times in the last two hours of dagman.out, or once then and 100 times in all.
restarting as (
    select stream, execution_key, node, attempt, steps.proc_id, count(*) as starts
    from steps
    inner join new_executions using (stream, execution_key)
    where steps.kind in ('execute', 'job_succeeded')
    group by stream, execution_key, node, attempt, steps.proc_id
    having
        not bool_or(steps.kind = 'job_succeeded')
        and count(*) filter (where steps.logged_at > new_executions.last_line_at - interval 2 hour)
        >= case when count(*) >= 100 then 1 else 10 end
    qualify
        row_number() over (partition by stream, execution_key, node, attempt order by starts desc, steps.proc_id asc)
        = 1
),

summed as (
    select
        stream,
        execution_key,
        node,
        attempt,
        min(logged_at) filter (where stage is not null) as started_at,
        max(logged_at) filter (where stage is not null or kind = 'aborted') as ended_at,
        arg_max(stage, line) as last_stage,
        max(cluster_id) filter (where cluster_id > 0) as logged_cluster_id,
        arg_max(kind, line) filter (where stage = 'pre_script') as pre_kind,
        arg_max(code, line) filter (where stage = 'pre_script') as pre_code,
        arg_max(kind, line) filter (where stage = 'post_script') as post_kind,
        arg_max(code, line) filter (where stage = 'post_script') as post_code,
        -- When one proc fails DAGMan removes the others, so the first failure is the real one.
        arg_min(kind, line) filter (where is_job_failure) as job_kind,
        arg_min_null(code, line) filter (where is_job_failure) as job_code,
        arg_min_null(proc_id, line) filter (where is_job_failure) as failed_proc_id,
        min(line) filter (where is_failure) as failure_line,
        max(line) filter (where is_failure or kind like '%succeeded') as result_line,
        count(*) filter (where kind = 'job_succeeded') >= greatest(count(*) filter (where kind = 'submit'), 1)
            as is_job_success,
        max(message) filter (where kind = 'submit_failed') as submit_error,
        arg_max(message, line) filter (where kind = 'script_error') as script_error,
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
        -- At a low debug level, the job's id appears only in the list of failed nodes at the end of dagman.out.
        regexp_extract(summed.listed_error, 'proc \((\d{1,10})\.(\d{1,10})', ['cluster', 'proc']) as listed_id,
        coalesce(summed.logged_cluster_id, nullif(try_cast(listed_id['cluster'] as bigint), 0)) as cluster_id,
        new_executions.dag_path,
        holds.reason as hold_reason,
        case
            when cluster_id is not null
                then
                    coalesce(
                        summed.failed_proc_id,
                        holds.proc_id,
                        try_cast(listed_id['proc'] as bigint),
                        restarting.proc_id,
                        0
                    )
        end as proc_id,
        restarting.starts,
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
            -- At a low debug level, DAGMan writes only its final list of failed nodes, so take the cause from that.
            when summed.listed_error ilike 'PRE script%' then 'pre_script'
            when summed.listed_error ilike '%submit failed%' then 'submit_failed'
            when summed.listed_error ilike '%DAGMAN error 0 and POST%' or summed.listed_error ilike 'POST script%'
                then 'post_script'
            when summed.listed_code = -1002 or summed.listed_error like '%ABORTED%' then 'removed'
            when summed.listed_error ilike '%signal%' then 'job_signal'
            when summed.is_listed then 'job_exit'
        end as trouble,
        case
            when summed.failure_line > new_executions.stop_line and not summed.is_final then 'interrupted'
            when summed.is_listed then 'failed'
            when summed.pre_kind = 'pre_skipped' or summed.post_kind = 'post_succeeded' then 'succeeded'
            when summed.post_kind in ('post_failed', 'post_signalled') then 'failed'
            when summed.post_kind is null and summed.failure_line is not null then 'failed'
            when summed.post_kind is null and summed.is_job_success then 'succeeded'
            when new_executions.status <> 'running' then 'interrupted'
            when holds.node is not null then 'held'
            else 'running'
        end as result
    from summed
    inner join new_executions using (stream, execution_key)
    left join holds using (stream, execution_key, node, attempt)
    left join restarting using (stream, execution_key, node, attempt)
)

select
    dag_path, execution_key, node, attempt, result, last_stage, cluster_id, proc_id, started_at, ended_at,
    is_replayed, is_listed, listed_submit_file, is_final, is_service, is_only_planned,
    is_abort_trigger is true as is_abort_trigger,
    case
        -- ABORT-DAG-ON can name the exit code 0, so even an attempt that succeeded can be why the DAG stopped.
        when is_abort_trigger and (trouble is null or result = 'succeeded')
            then case when last_stage in ('pre_script', 'post_script') then last_stage else 'job_exit' end
        when result = 'interrupted' then case when trouble = 'held' then 'held' else 'removed' end
        when result = 'running' and trouble is null and starts is not null then 'restarts'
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
            then try_cast(regexp_extract(listed_error, 'status (-?\d+)', 1) as bigint)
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
    case
        when trouble = 'held' then hold_reason
        when trouble = 'submit_failed' then submit_error
        when trouble like '%script' then script_error
        when
            trouble is null and result = 'running'
            then format('The job has started {:,} times, and has not ended', starts)
    end as message
from judged
