-- One row per attempt of a node, in every execution.
with left_behind as (
    select
        dag_path,
        execution_key,
        node,
        attempt,
        -- A kickstart record quotes the program itself; stderr is then only the wrapper's.
        arg_min(
            { 'quote': quote, 'headline': headline, 'path': path },
            list_position(['kickstart', 'stderr', 'stdout'], role)
        )
        filter (where quote is not null and role in ('kickstart', 'stderr', 'stdout')) as of_job,
        any_value({ 'quote': quote, 'headline': headline, 'path': path })
        filter (where quote is not null and role = 'kickstart' and coalesce(exit_signal, exit_code) is distinct from 0)
            as of_kickstart,
        arg_max({ 'quote': quote, 'headline': headline, 'path': path }, role)
        filter (where quote is not null and role in ('pre_output', 'euryale')) as of_pre,
        any_value({ 'quote': quote, 'headline': headline, 'path': path })
        filter (where quote is not null and role = 'post_output') as of_post,
        arg_min(site, role) as site,
        max(exit_code) as kickstart_exit_code,
        max(exit_signal) as kickstart_exit_signal
    from internal.dag_evidence
    group by dag_path, execution_key, node, attempt
),

node_timelines as (
    select timelines.*, node_jobs.dag_path
    from internal.node_jobs
    inner join internal.timelines using (job_key)
    qualify row_number() over (
        partition by node_jobs.dag_path, timelines.node, timelines.cluster_id, timelines.proc_id
        order by timelines.first_event_at desc
    ) = 1
),

joined as (
    select
        attempts.*,
        dag_executions.execution,
        dag_executions.is_latest,
        dag_executions.schedd,
        coalesce(dag_executions.owner, node_timelines.owner) as owner,
        coalesce(
            left_behind.site,
            node_timelines.site,
            case when node_timelines.handed_off_at is not null then node_timelines.jobmanager end
        ) as site,
        node_timelines.execute_host,
        case when attempts.cause = 'held' then node_timelines.hold_code end as hold_code,
        left_behind.kickstart_exit_code,
        left_behind.kickstart_exit_signal,
        case attempts.cause
            when 'pre_script' then left_behind.of_pre
            when 'post_script' then coalesce(left_behind.of_post, left_behind.of_kickstart)
            when 'submit_failed' then null
            else left_behind.of_job
        end as words,
        case
            when attempts.cause = 'post_script' and left_behind.of_post is not null then left_behind.of_kickstart.quote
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
            when 'held' then coalesce(attempts.message, node_timelines.hold_reason, 'Held; the files give no reason')
            when 'submit_failed' then coalesce(attempts.message, 'Submit failed; the files give no reason')
            when 'removed' then coalesce(
                case when attempts.result = 'interrupted' then 'DAG removed: ' || dag_executions.remove_reason end,
                node_timelines.remove_reason,
                case when attempts.result = 'interrupted' then 'Stopped with the DAG; the files do not say by whom' end,
                'Removed; the files do not say by whom'
            )
        end as verdict,
        attempts.cause in ('held', 'submit_failed', 'removed') as is_verdict_telling
    from internal.dagman_attempts as attempts
    inner join dag_executions using (dag_path, execution_key)
    left join left_behind using (dag_path, execution_key, node, attempt)
    left join node_timelines using (dag_path, node, cluster_id, proc_id)
)

select
    dag_path,
    execution,
    * exclude (dag_path, execution, execution_key, message, words, more_words, verdict, is_verdict_telling),
    left(case
        when is_verdict_telling then concat_ws(chr(10), verdict, words.quote)
        when cause in ('pre_script', 'post_script')
            then concat_ws(chr(10), verdict, coalesce(words.quote, 'The files hold none of its output.'), more_words)
        when cause is not null then coalesce(words.quote, verdict || '. The files hold none of its output.')
    end, 2000) as evidence,
    case when cause is not null then words.path end as evidence_path,
    left(case
        when is_verdict_telling then replace(verdict, chr(10), ' ')
        when cause is not null then coalesce(words.headline, verdict)
    end, 500) as headline
from joined
-- After a crash DAGMan replays its node log; the replay is the fuller account of the same job.
qualify cluster_id is null or not bool_or(is_replayed) over (
    partition by dag_path, node, cluster_id order by execution rows between 1 following and unbounded following
) is true
