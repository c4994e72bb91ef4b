-- Adds the column fault, a key of the view faults, to the output of with_rules, which `with_matches` names. The
-- operator's own rule is trusted most, then the job's figures and the policy expression that stopped it, and then
-- the words.
create macro with_fault(with_matches) as table
    with weighed as (
        select
            *,
            case
                when signal = 9 and used_memory_mb >= 0.95 * asked_memory_mb then 'killed_at_memory'
                when fault_of_output = 'full' and used_disk_mb >= 0.95 * asked_disk_mb then 'disk'
                when fault_of_output is not null then fault_of_output
                when signal = 4 then 'old_cpu'
            end as fault_of_program,
            case
                -- A person may write anything, so believe only what the figures bear out.
                when
                    person is not null and not coalesce(
                        case fault_of_reason when 'memory' then is_over_memory when 'disk' then is_over_disk end, false
                    ) and (
                        person = owner
                        or (owner is null and fault_of_reason is null and person not in ('root', 'condor'))
                    ) and coalesce(fault_of_reason, '') not in ('with_dag', 'dag_removed')
                    then 'by_hand'
                when
                    person is not null
                    and not case fault_of_reason when 'memory' then is_over_memory when 'disk' then is_over_disk end
                    then 'other'
                when
                    fault_of_reason = 'time'
                    and code in (0, 1, 3, 26)
                    and starts = 1
                    and ran_seconds < stated_seconds / 2
                    then 'other'
                when fault_of_reason like 'if_over%'
                    then case
                        when fault_of_reason = 'if_over_either' and is_over_memory and is_over_disk then null
                        when fault_of_reason <> 'if_over_disk' and is_over_memory then 'memory'
                        when fault_of_reason <> 'if_over_memory' and is_over_disk then 'disk'
                    end
                -- These files are HTCondor's or the site's, and not the user's.
                when fault_of_reason = 'no_output' and reason like '%/_condor_std%' then 'transfer'
                when
                    regexp_matches(reason, 'Failed to execute ''[^'']*(?:job_wrapper[^/'']*|/singularity|/apptainer)''')
                    and fault_of_reason = 'cannot_start' then 'container'
                when fault_of_reason = 'too_much_memory' and is_over_memory then 'other'
                when fault_of_reason = 'host_full' and used_disk_mb >= 0.95 * asked_disk_mb then 'disk'
                when fault_of_reason = 'no_output' and has_crashed then 'crash_before_output'
                else fault_of_reason
            end as stated_fault
        from query_table(with_matches)
    ),

    with_stop as (
        select
            *,
            case
                when code not in (0, 1, 3, 21, 26, 34) or stated_fault in ('by_hand', 'with_dag')
                    then coalesce(stated_fault, 'other')
                when limited is not null then limited
                when own_policy = 'OnExitHold' or (code = 3 and last_exit_code <> 0)
                    then case
                        when has_crashed or regexp_matches(policy, '(?i)ExitCode *(?:!=|=!=|>) *0') then 'held_at_exit'
                        else 'own_policy'
                    end
                when stated_fault <> 'other' then stated_fault
                -- Whatever the words: it ran for as long as the reason says, or as its ad asked for.
                when ran_its_stated_time or (ran_its_requested_time and stated_fault is null) then 'time'
                when stated_fault is null and own_policy is not null then 'own_policy'
                when cause = 'restarts' or (reason is null and starts >= 10) then 'restarts'
                when reason is null then 'no_reason'
                else 'other'
            end as fault_of_stop
        from weighed
    )

    select
        *,
        case
            when site_rule is not null
                then case site_rule.remedy
                    when 'raise_memory' then 'memory'
                    when 'lower_memory' then 'too_much_memory'
                    when 'raise_disk' then 'disk'
                    when 'raise_time' then 'time'
                    when 'raise_cpus' then 'cpus'
                    else 'site_rule'
                end
            when cause in ('subdag', 'halted', 'dagman_crash') then cause
            when cause = 'dag_invalid'
                then case
                    when reason like '%cycle%' and has_cycle then 'cycle'
                    when regexp_matches(reason, '\(line \d+\)|:\d+\b|Failed to parse|[Oo]pen file') then 'bad_dag'
                    when regexp_matches(reason, 'Unrecognized argument|DAGMAN_USE_STRICT') then 'bad_dag_options'
                    else 'dagman_stopped'
                end
            when cause = 'submit_failed'
                then case
                    when node_kind = 'subdag' or reason like '%condor_submit_dag -no_submit%' then 'bad_subdag'
                    when reason is null then 'submit_silent'
                    -- These flags are those of a file that is to be written.
                    when stated_fault = 'input_at_submit' and not regexp_matches(reason, 'with flags 0+ ')
                        then 'no_destination'
                    else coalesce(stated_fault, 'bad_submit')
                end
            when cause in ('pre_script', 'post_script') and not is_program_failure
                then case
                    when reason like '%Create_Process%' then 'script_cannot_start'
                    when fault_of_output in ('full', 'credentials', 'forbidden', 'server') then fault_of_output
                    when words is null then 'script_silent'
                    else 'script'
                end
            -- Such a hold only follows from the program's failure.
            when is_stopped and fault_of_stop in ('crash_before_output', 'held_at_exit')
                then coalesce(nullif(fault_of_program, 'program'), fault_of_stop)
            when is_stopped then fault_of_stop
            when fault_of_program is not null then fault_of_program
            when signal = 9 then 'killed'
            when exit_signal in (1, 2, 3, 15, 24, 25) or signal in (15, 24, 25) then 'signalled'
            when exit_signal is not null or signal in (6, 7, 8, 11) then 'crash'
            when exit_code in (126, 127) then 'no_command'
            when words is not null then 'program'
            when is_stderr_unset then 'program_unheard'
            else 'program_silent'
        end as fault,
        (not is_stopped or fault_of_stop in ('crash_before_output', 'held_at_exit')) as is_told_by_program
    from with_stop
