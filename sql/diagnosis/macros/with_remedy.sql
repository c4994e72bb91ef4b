-- Adds what to do about each row of the table that `troubles` names. A row is a root cause of a DAG, or a single job.
-- The new columns are remedy, next_command, and the sentences finding, fix and advice.
-- The table must have these columns.
--   cause, reason, hold_code, exit_code, exit_signal: what went wrong
--   global_job_id, job_key, cluster_id: the job, if there is one
--   words, is_stderr_unset: as chosen_words returns them
--   is_queued, queue_id: whether the job is still held, and the id by which to release it
--   place: where the job's submit commands are, in words
--   set_by_vars, vars_place: which commands a VARS line sets instead, and where that line is
--   written_memory, written_disk, written_policy: request_memory, request_disk and periodic_hold as written there
--   rerun_words, rerun_command: how to run it again
--   node_kind, has_cycle: the kind of DAG node, and whether the DAG has a cycle
--   is_program_failure: whether a POST script failed only because its job did
create macro with_remedy(troubles) as table
    with with_usage as ( -- noqa: ST03
        select * from with_figures(troubles)
    ),

    with_limit as ( -- noqa: ST03
        select * from with_policy('with_usage')
    ),

    with_cause as ( -- noqa: ST03
        select * from with_fault('with_limit')
    ),

    with_message as (
        select
            changed.*,
            faults.remedy,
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
            case when file_name like '/%' then parse_filename(file_name) else file_name end as short_name,
            -- Insert the file name last, so that braces in it are not mistaken for placeholders.
            replace(replace(faults.finding, '{whose}', whose), '{exit}', exit_words) as template,
            concat_ws(
                ' ',
                case
                    when template like '%{name}%' then replace(template, '{name}', short_name) else
                        replace(template, '{file}', file_name)
                end,
                changed.figures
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
            -- Offer a command only if the remedy is known. To raise or lower a limit, the new value must be known too,
            -- because a held job that is released with its ad unchanged would be held again.
            faults.remedy <> 'unknown'
            and (len(changed.changes) > 0 or not regexp_matches(faults.remedy, 'raise|lower')) as has_next_step,
            changed.is_queued and not faults.needs_new_job as is_releasable
        from with_changes('with_cause') as changed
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
                when is_releasable
                    then array_to_string(list_append(
                        list_transform(
                            changes,
                            lambda change: concat_ws(' ', 'condor_qedit', queue_id, change[3], shell_word(change[4]))
                        ),
                        'condor_release ' || queue_id
                    ), ' && ')
                when is_queued then 'condor_rm ' || queue_id
                else rerun_command
            end as next_command
        from with_message
    )

    select
        *,
        concat(finding, ' ', case
            when not has_next_step then fix || '.'
            when is_releasable and len(changes) > 0 then fix || ' for later runs. For the held job, run:'
            when is_queued and not is_releasable
                then fix || ' and submit anew. The held job keeps the old setting; to remove it, run:'
            else concat(
                coalesce(fix || ', then ', 'To go on, '),
                case when is_queued then 'run' else rerun_words end,
                case when next_command is null then '.' else ':' end
            )
        end, ' ' || next_command) as advice
    from stepped
