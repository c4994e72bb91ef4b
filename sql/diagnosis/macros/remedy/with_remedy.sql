-- Adds what to do about each row of the table that `troubles` names. A row is a root cause of a DAG, or a single job.
-- The new columns are remedy, next_command, and the sentences finding, fix and advice. advice_words is the advice
-- without its command, and queue_step is what that command does to a held job: release or remove.
-- The table must have these columns.
--   cause, reason, hold_code, exit_code, exit_signal: what went wrong
--   global_job_id, job_key, schedd, cluster_id, owner, node, failed_at: the job, if there is one, and when it stopped
--   words, is_stderr_unset: as chosen_words returns them
--   is_queued: whether the job is still held
--   queue_id, queue_condition: the id, and the ClassAd expression, that choose it in the queue
--   place: where the job's submit commands are, in words
--   set_by_vars, vars_place: which commands a VARS line sets instead, and where that line is
--   written_memory, written_disk, written_policy: request_memory, request_disk and periodic_hold as written there
--   rerun_words, rerun_command: how to run it again
--   node_kind, has_cycle: the kind of DAG node, and whether the DAG has a cycle
--   is_program_failure: whether a POST script failed only because its job did
create macro with_remedy(troubles) as table
    with with_past as ( -- noqa: ST03
        select * from with_story(troubles)
    ),

    with_usage as ( -- noqa: ST03
        select * from with_figures('with_past')
    ),

    with_limit as ( -- noqa: ST03
        select * from with_policy('with_usage')
    ),

    with_matches as ( -- noqa: ST03
        select * from with_rules('with_limit')
    ),

    with_cause as ( -- noqa: ST03
        select * from with_fault('with_matches')
    ),

    with_others as ( -- noqa: ST03
        select * from with_other_jobs('with_cause')
    ),

    with_message as (
        select
            changed.*,
            coalesce(changed.site_rule.remedy, faults.remedy) as remedy,
            coalesce(
                nullif(
                    regexp_extract(changed.reason, '(?:reading from(?: file)?|writ\w+ to file) (.*?): \(errno', 1), ''
                ),
                'that the reason names'
            ) as file_name,
            case
                -- Do not say whose limit it is, since either the owner or a site may have set the allowed duration.
                when changed.code in (46, 47) then 'its limit'
                when changed.own_policy is not null then 'its own limit'
                when changed.policy is not null or changed.code in (21, 26) then 'the pool''s limit'
                else 'a limit'
            end as whose,
            coalesce(
                'exited with code ' || changed.last_exit_code, 'died on signal ' || changed.last_exit_signal,
                'reported an error'
            ) as exit_words,
            case when file_name like '/%' then regexp_extract(file_name, '[^/]*/*$') else file_name end as short_name,
            -- Insert the file name last, so that braces in it are not mistaken for placeholders.
            replace(replace(faults.finding, '{whose}', whose), '{exit}', exit_words) as template,
            concat_ws(
                ' ',
                case
                    when changed.site_rule is not null
                        then concat(
                            regexp_replace(trim(changed.site_rule.advice), '([^.!?])$', '\1.'),
                            ' See <' || changed.site_rule.link || '>.'
                        )
                    when template like '%{name}%' then replace(template, '{name}', short_name)
                    else replace(template, '{file}', file_name)
                end,
                case
                    when not changed.is_told_by_program then null
                    when coalesce(changed.exit_signal, changed.last_exit_signal) is not null
                        then 'It died on ' || signal_name(changed.signal) || '.'
                    else format(
                        'A shell exits with {} when its command dies on {}.', changed.signal + 128,
                        signal_name(changed.signal)
                    )
                end,
                changed.figures,
                case when changed.starts >= 10 then format('It has started {:,} times.', changed.starts) end,
                changed.of_other_jobs
            ) as finding,
            case
                when changed.is_changed_already then null
                when len(changed.changes) > 0
                    then 'Set ' || array_to_string(list_transform(changed.changes, lambda change: concat(
                        '`', change[1], ' = ', change[2], '` in ',
                        case
                            when contains(changed.set_by_vars, change[1]) then changed.vars_place else changed.place
                        end
                    )), ' and ')
                when changed.site_rule is not null then null
                when
                    faults.remedy like 'raise%' and changed.own_policy is not null and changed.is_of_request is not true
                    and (changed.limited is not null or changed.fault = 'time')
                    then
                        'Raise the limit in '
                        || coalesce(changed.policy_command, changed.own_policy)
                        || ' in '
                        || changed.place
                when changed.is_fixed_size
                    then
                        'A larger request does not lift that limit: use less, or ask the pool''s administrators'
                else replace(faults.fix, '{place}', changed.place)
            end as fix,
            case
                when changed.site_rule.remedy in ('fix_submit', 'fix_requirements', 'wait') then 'leave'
                else faults.when_held
            end as held_step,
            -- Offer a command only if the remedy is known. To raise or lower a limit, the new value must be known too,
            -- because a held job that is released with its ad unchanged would be held again.
            coalesce(changed.site_rule.remedy, faults.remedy) <> 'unknown' and changed.cause <> 'restarts'
            and (len(changed.changes) > 0 or not regexp_matches(faults.remedy, 'raise|lower'))
            and not (changed.is_queued and held_step = 'leave') and changed.fault <> 'spooling' as has_next_step,
            case when changed.is_queued and has_next_step then held_step end as queue_step
        from with_changes('with_others') as changed
        inner join internal.faults using (fault)
    ),

    stepped as (
        select
            * replace (
                concat(
                    finding, case when is_changed_already then ' That has since been changed in ' || place || '.' end
                )
                    as finding
            ),
            case
                when not has_next_step then null
                when is_queued
                    then queue_command(
                        queue_step,
                        chosen_jobs(schedd, queue_id, queue_condition, own_hold_code, node, global_job_id is not null),
                        changes
                    )
                else rerun_command
            end as next_command,
            case when is_schedd_name(schedd) then 'run' else 'run, on its access point' end as run_words
        from with_message
    )

    select
        *,
        concat_ws(' ', finding, case
            when not has_next_step
                then fix || '.' || case
                    when is_queued and remedy <> 'unknown'
                        then ' What is held keeps its old settings: change them with condor_qedit, or submit anew.'
                    else ''
                end
            when queue_step = 'remove'
                then fix || ' and submit anew. What is held keeps the old setting; to remove it, ' || run_words || ':'
            when is_queued and len(changes) > 0 then fix || ' for later runs. For what is held, ' || run_words || ':'
            else concat(
                coalesce(fix || ', then ', 'To go on, '),
                case when is_queued then run_words else rerun_words end,
                case when next_command is null then '.' else ':' end
            )
        end) as advice_words,
        concat_ws(' ', advice_words, next_command) as advice
    from stepped
