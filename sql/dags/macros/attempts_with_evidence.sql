-- One row per attempt of a DAG node, in every execution, with quotes from its files that show why it failed.
-- `nodes` names a table whose dag_path and node columns choose the nodes. The result has the columns of dag_attempts,
-- and a few more that with_remedy needs.
create macro attempts_with_evidence(nodes) as table
    with chosen as materialized (
        select distinct dag_path, node from query_table(nodes)
    ),

    files as ( -- noqa: ST03
        select
            *, { 'dag_path': dag_path, 'execution_key': execution_key, 'node': node, 'attempt': attempt } as writer
        from internal.dag_evidence
        semi join chosen using (dag_path, node)
    ),

    node_words as (
        select unnest(writer), * exclude (writer) from chosen_words('files')
    ),

    left_behind as (
        select
            dag_path,
            execution_key,
            node,
            attempt,
            any_value({ 'quote': quote, 'headline': headline, 'path': path, 'weight': weight })
            filter (
                where quote is not null and role = 'kickstart' and coalesce(exit_signal, exit_code) is distinct from 0
            ) as of_kickstart,
            arg_max({ 'quote': quote, 'headline': headline, 'path': path, 'weight': weight }, role)
            filter (where quote is not null and role in ('pre_output', 'euryale')) as of_pre,
            any_value({ 'quote': quote, 'headline': headline, 'path': path, 'weight': weight })
            filter (where quote is not null and role = 'post_output') as of_post,
            arg_min(site, role) as site,
            max(exit_code) as kickstart_exit_code,
            max(exit_signal) as kickstart_exit_signal
        from internal.dag_evidence
        semi join chosen using (dag_path, node)
        group by dag_path, execution_key, node, attempt
    ),

    node_timelines as (
        select timelines.*, node_jobs.dag_path
        from internal.node_jobs
        semi join chosen using (dag_path, node)
        inner join internal.timelines using (job_key)
        qualify row_number() over (
            partition by node_jobs.dag_path, timelines.node, timelines.cluster_id, timelines.proc_id
            order by timelines.first_event_at desc
        ) = 1
    ),

    -- If a later execution has begun, an attempt that the earlier one left running or held was interrupted.
    attempts as (
        select
            dag_path,
            execution_key,
            logged.node,
            logged.attempt,
            case
                when logged.result in ('running', 'held') and not dag_executions.is_latest then 'interrupted' else
                    logged.result
            end
                as result,
            case when logged.result = 'running' and not dag_executions.is_latest then 'removed' else logged.cause end
                as cause,
            logged.last_stage,
            logged.cluster_id,
            logged.proc_id,
            logged.started_at,
            case when logged.result not in ('running', 'held') or not dag_executions.is_latest then logged.ended_at end
                as ended_at,
            logged.pre_exit_code,
            logged.pre_exit_signal,
            logged.job_exit_code,
            logged.job_exit_signal,
            logged.post_exit_code,
            logged.post_exit_signal,
            logged.message,
            logged.is_abort_trigger,
            logged.is_replayed,
            dag_executions.execution,
            dag_executions.is_latest,
            dag_executions.schedd,
            dag_executions.owner as dag_owner,
            dag_executions.remove_reason as dag_remove_reason
        from internal.dagman_attempts as logged
        semi join chosen using (dag_path, node)
        inner join internal.dag_executions using (dag_path, execution_key)
        where not logged.is_only_planned
    ),

    joined as (
        select
            attempts.* exclude (dag_owner, dag_remove_reason),
            coalesce(attempts.dag_owner, node_timelines.owner) as owner,
            coalesce(
                left_behind.site,
                node_timelines.site,
                case when node_timelines.handed_off_at is not null then node_timelines.jobmanager end
            ) as site,
            node_timelines.execute_host,
            case when attempts.cause = 'held' then node_timelines.hold_code end as hold_code,
            left_behind.kickstart_exit_code,
            left_behind.kickstart_exit_signal,
            node_timelines.global_job_id,
            node_timelines.job_key,
            -- The job's ad has the real names of its error and output files, so check that the node's files match them.
            -- Only the beginning is compared, because Pegasus later appends a number.
            starts_with(coalesce(node_words.stderr_path, ''), job_words.stderr_path) is false
            or starts_with(coalesce(node_words.stdout_path, ''), job_words.stdout_path) is false as has_other_names,
            has_other_names and (job_words.was_read or node_words.words is null) as is_by_ad,
            case when is_by_ad then job_words.silence else node_words.silence end as silence,
            case when is_by_ad then job_words.is_stderr_unset else node_words.is_stderr_unset end as is_stderr_unset,
            case
                when attempts.cause = 'held' then coalesce(attempts.message, node_timelines.hold_reason)
                when attempts.cause = 'restarts' then null
                when attempts.cause <> 'removed' then attempts.message
                when attempts.result = 'interrupted' then concat('DAG removed: ', attempts.dag_remove_reason)
                else node_timelines.remove_reason
            end as reason,
            case attempts.cause
                when 'pre_script' then left_behind.of_pre
                when 'post_script' then coalesce(left_behind.of_post, left_behind.of_kickstart)
                when 'submit_failed' then null
                else case when is_by_ad then job_words.words else node_words.words end
            end as words,
            case
                when attempts.cause = 'post_script' and left_behind.of_post is not null
                    then left_behind.of_kickstart.quote
            end
                as more_words,
            case attempts.cause
                when 'pre_script'
                    then
                        'PRE script ' || coalesce(
                            'failed with status ' || attempts.pre_exit_code,
                            'died on signal ' || attempts.pre_exit_signal,
                            'failed'
                        )
                when 'post_script'
                    then
                        'POST script ' || coalesce(
                            'failed with status ' || attempts.post_exit_code,
                            'died on signal ' || attempts.post_exit_signal,
                            'failed'
                        )
                when 'job_exit' then concat('Job failed', ' with status ' || attempts.job_exit_code)
                when 'job_signal' then concat('Job died on signal ', attempts.job_exit_signal)
                when 'held'
                    then coalesce(attempts.message, node_timelines.hold_reason, 'Held; the files give no reason')
                when 'submit_failed' then coalesce(attempts.message, 'Submit failed; the files give no reason')
                when 'restarts' then attempts.message
                when 'removed' then coalesce(
                    case when attempts.result = 'interrupted' then 'DAG removed: ' || attempts.dag_remove_reason end,
                    node_timelines.remove_reason,
                    case
                        when attempts.result = 'interrupted' then 'Stopped with the DAG; the files do not say by whom'
                    end,
                    'Removed; the files do not say by whom'
                )
            end as verdict,
            attempts.cause in ('held', 'submit_failed', 'removed', 'restarts') as is_verdict_telling
        from attempts
        left join left_behind using (dag_path, execution_key, node, attempt)
        left join node_words using (dag_path, execution_key, node, attempt)
        left join node_timelines using (dag_path, node, cluster_id, proc_id)
        left join internal.job_words on node_timelines.global_job_id = job_words.job
    )

    select
        dag_path,
        execution,
        * exclude (
            dag_path, execution, message, more_words, verdict, is_verdict_telling, has_other_names, is_by_ad, silence
        ),
        left(case
            when is_verdict_telling then concat_ws(chr(10), verdict, words.quote)
            when cause in ('pre_script', 'post_script')
                then concat_ws(
                    chr(10), verdict, coalesce(message, words.quote, 'The files hold none of its output.'), more_words
                )
            when cause is not null
                then coalesce(words.quote, verdict || '. ' || coalesce(silence, 'The files hold none of its output.'))
        end, 2000) as evidence,
        case when cause is not null then words.path end as evidence_path,
        left(case
            when is_verdict_telling then replace(verdict, chr(10), ' ')
            when cause is not null then coalesce(message, words.headline, verdict)
        end, 500) as headline
    from joined
    -- After a crash, DAGMan replays its node log, so the same job appears in two executions. Keep the later, which is
    -- more complete.
    qualify cluster_id is null or not bool_or(is_replayed) over (
        partition by dag_path, node, cluster_id order by execution rows between 1 following and unbounded following
    ) is true
