-- The rows of job_diagnoses: of one cluster, of those from that one `up_to` another, or of all if only_cluster is NULL.
-- The last column, `mending`, is not part of that view. It has what grouped_diagnoses needs to write one command for
-- several jobs. If this comes to read another table, job_diagnoses_parts must too.
create macro job_diagnoses_of(only_cluster, up_to := null) as table
    with stopped as materialized (
        select * from job_troubles(only_cluster, up_to)
    ),

    -- Output that was found from a job's log is stored under the place of the event at which the job failed.
    last_endings as (
        select job_key, stream || ':' || position as job from internal.event_copies
        semi join stopped using (cluster_id)
        where event_number in (5, 12)
        qualify event_at = max(event_at) over (partition by job_key)
    ),

    found_words as (
        select
            stopped.cluster_id, stopped.proc_id, stopped.global_job_id, stopped.job_key, job_words.*, true as is_by_ad
        from stopped
        inner join internal.job_words on stopped.global_job_id = job_words.job
        union all
        select stopped.cluster_id, stopped.proc_id, stopped.global_job_id, job_key, job_words.*, false as is_by_ad
        from stopped
        inner join last_endings using (job_key)
        inner join internal.job_words using (job)
        -- The job's ad has the real name.
        where (parse_filename(job_words.stderr_path) <> parse_filename(stopped.stderr_file)) is not true
    ),

    best_words as (
        select * from found_words
        qualify
            row_number() over (partition by global_job_id, job_key order by is_by_ad desc, was_read desc, job asc) = 1
    ),

    troubles as ( -- noqa: ST03
        select
            stopped.* exclude (stopped_at),
            stopped.stopped_at as failed_at,
            best_words.words,
            best_words.silence,
            coalesce(best_words.is_stderr_unset, stopped.stderr_file = '/dev/null') as is_stderr_unset,
            stopped.cluster_id || '.' || stopped.proc_id as queue_id,
            'ClusterId == ' || stopped.cluster_id || ' && ProcId == ' || stopped.proc_id as queue_condition,
            'the submit file' as place,
            case
                when stopped.node is null then 'resubmit'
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
        from stopped
        left join best_words
            on
                stopped.global_job_id is not distinct from best_words.global_job_id
                and stopped.job_key is not distinct from best_words.job_key
    ),

    with_verdict as (
        select
            *,
            case when is_stand_in(owner) then 'the job has been forgotten, and its reasons with it' end as forgotten,
            case cause
                when 'job_exit' then 'Job failed with status ' || exit_code
                when 'job_signal' then 'Job died on signal ' || exit_signal
                when 'held' then coalesce(own_reason, 'Held; ' || forgotten, 'Held; the files give no reason')
                else coalesce(own_reason, 'Removed; ' || forgotten, 'Removed; the files do not say by whom')
            end as verdict,
            coalesce(
                case when is_stand_in(owner) then 'The job has been forgotten, and its output with it.' end,
                silence,
                case when is_stderr_unset then absence_words('error', 'unset', null) end,
                'Its error file ' || stderr_file || ' was not read.',
                'The files hold none of its output.'
            ) as why_silent
        from with_remedy('troubles')
    )

    select
        global_job_id, schedd, cluster_id, proc_id, owner, dag_path, node, cause, exit_code, exit_signal,
        own_hold_code as hold_code,
        left(case
            when is_stopped then concat_ws(chr(10), verdict, 'Before that: ' || earlier_reason, words['quote'])
            else coalesce(words['quote'], verdict || '. ' || why_silent)
        end, 2000) as evidence,
        words['path'] as evidence_path,
        left(
            case
                when is_told_by_program then coalesce(words['headline'], verdict) else coalesce(earlier_reason, verdict)
            end,
            500
        ) as headline,
        remedy, advice, next_command, is_queued, failed_at, known_at, source, batch,
        {
            'fault': fault, 'advice_words': advice_words, 'step': queue_step, 'changes': changes,
            'old_value': case when len(changes) > 0 then coalesce(asked_mb, limit_seconds, asked_cpus) end,
            'file': case when fault in ('no_input', 'unreadable_input', 'no_output') then short_name end,
            'blamed_host': case when fault = 'place' then last_host end
        } as mending
    from with_verdict
