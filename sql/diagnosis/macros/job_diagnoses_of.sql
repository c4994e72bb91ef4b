-- The rows of job_diagnoses: of one cluster, or of all if only_cluster is NULL.
create macro job_diagnoses_of(only_cluster) as table
    with troubles as ( -- noqa: ST03
        select
            job_troubles.*,
            job_words.words,
            job_words.silence,
            coalesce(job_words.is_stderr_unset, job_troubles.stderr_file = '/dev/null') as is_stderr_unset,
            job_troubles.cluster_id || '.' || job_troubles.proc_id as queue_id,
            'the submit file' as place,
            case
                when job_troubles.node is null then 'submit it again'
                else 'submit its DAG again, unless that retries it'
            end as rerun_words,
            false as has_cycle,
            false as is_program_failure,
            unnest({
                'vars_place': null, 'set_by_vars': null, 'written_memory': null, 'written_disk': null,
                'written_policy': null, 'rerun_command': null, 'node_kind': null
            }::struct(
                vars_place varchar, set_by_vars varchar, written_memory varchar, written_disk varchar,
                written_policy varchar, rerun_command varchar, node_kind varchar
            ))
        from job_troubles(only_cluster) as job_troubles
        left join internal.job_words using (global_job_id)
    ),

    with_verdict as (
        select
            *,
            case cause
                when 'job_exit' then 'Job failed with status ' || exit_code
                when 'job_signal' then 'Job died on signal ' || exit_signal
                when 'held' then coalesce(reason, 'Held; the files give no reason')
                else coalesce(reason, 'Removed; the files do not say by whom')
            end as verdict,
            coalesce(
                silence,
                case when is_stderr_unset then absence_words('error', 'unset', null) end,
                'Its error file ' || stderr_file || ' was not read.',
                'The files hold none of its output.'
            ) as why_silent
        from with_remedy('troubles')
    )

    select
        global_job_id, schedd, cluster_id, proc_id, owner, dag_path, node, cause, exit_code, exit_signal, hold_code,
        left(case
            when cause in ('held', 'removed') then concat_ws(chr(10), verdict, words['quote'])
            else coalesce(words['quote'], verdict || '. ' || why_silent)
        end, 2000) as evidence,
        words['path'] as evidence_path,
        left(case
            when cause in ('held', 'removed') and fault not in ('crash_before_output', 'held_at_exit') then verdict
            else coalesce(words['headline'], verdict)
        end, 500) as headline,
        remedy, advice, next_command, is_queued,
        stopped_at as failed_at,
        known_at, source
    from with_verdict
