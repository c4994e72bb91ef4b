-- Adds the column fault, a key of the view faults, to the output of with_policy, which `with_limit` names.
-- Codes and measurements are trusted most, then HTCondor's fixed phrases, and last the free text that people and
-- programs wrote.
create macro with_fault(with_limit) as table
    with coded as materialized (
        select
            *,
            -- dagman.out gives the reason for a hold but not its code, so infer a missing code from the reason.
            coalesce(hold_code, case
                when cause <> 'held' then null
                when
                    regexp_matches(reason, '(?i)^(?:Error from \S+ )?Transfer input|SHADOW \S+ \S+ failed to send')
                    then 13
                when regexp_matches(reason, '(?i)^(?:Error from \S+ )?Transfer output|STARTER \S+ \S+ failed to send')
                    then 12
                when reason like '%Failed to execute%' then 6
                when regexp_matches(reason, 'Failed to open .* as standard (?:output|error)') then 7
                when reason like '%Failed to open % as standard input%' then 8
                when reason like '%Cannot access initial working directory%' then 14
                when reason like '%exceeded allowed job duration%' then 46
                when reason like '%exceeded allowed execute duration%' then 47
            end) as code,
            -- Remove paths, file names and quoted text, so that words in them are not mistaken for the fault.
            regexp_replace(lower(reason), '\S*[/\\@]\S*|\S+\.[a-z]\w*|''[^'']*''|"[^"]*"', ' ', 'g') as prose,
            regexp_replace(lower(words.headline), '\S*[/\\]\S*|\S+\.[a-z]{1,4}\b|''[^'']*''|"[^"]*"', ' ', 'g') as said,
            coalesce(last_exit_code <> 0 or last_exit_signal is not null, false)
            or (last_exit_code is null and words.weight > 1) as has_crashed
        from query_table(with_limit)
    ),

    faults_by_wording as (
        select reasons.prose, arg_min(reason_words.fault, reason_words.place) as fault_in_words
        from (
            select distinct prose from coded
            where cause in ('held', 'removed')
        ) as reasons
        inner join internal.reason_words on regexp_matches(reasons.prose, reason_words.pattern)
        group by reasons.prose
    )

    select
        coded.*,
        case
            when cause = 'subdag' then 'subdag'
            when cause in ('halted', 'dagman_crash') then cause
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
                    when regexp_matches(reason, '(?i)connect to|address of|authenticat|MAX_JOBS|commit job|timed out')
                        then 'submit_refused'
                    when regexp_matches(reason, 'Can''t open .* with flags 0+ ') then 'input_at_submit'
                    when reason is null then 'submit_silent'
                    else 'bad_submit'
                end
            when cause in ('pre_script', 'post_script') and not is_program_failure
                then case
                    when reason like '%Create_Process%' then 'script_cannot_start'
                    when words is null then 'script_silent'
                    else 'script'
                end
            when cause not in ('held', 'removed')
                then case
                    when (exit_signal = 9 or exit_code = 137) and used_memory_mb >= 0.95 * asked_memory_mb
                        then 'killed_at_memory'
                    when regexp_matches(said, 'cuda|gpu|java|heap') and said like '%memory%' then 'program'
                    when
                        regexp_matches(
                            said, '\bmemoryerror\b|bad_alloc|out of memory|cannot allocate (?:memory|vector)'
                        )
                        then 'said_memory'
                    when exit_signal = 9 or exit_code = 137 then 'killed'
                    when exit_signal in (1, 2, 3, 15, 24, 25) or exit_code = 143 then 'signalled'
                    when regexp_matches(said, 'no space left|quota exceeded')
                        then case when used_disk_mb >= 0.95 * asked_disk_mb then 'disk' else 'full' end
                    when exit_signal is not null then 'crash'
                    when exit_code in (126, 127) then 'no_command'
                    when words is not null then 'program'
                    when is_stderr_unset then 'program_unheard'
                    else 'program_silent'
                end
            when code in (46, 47) then 'time'
            when code in (21, 34) and hold_subcode = 104 and coalesce(fault_in_words, '') <> 'memory' then 'disk'
            when code = 34 and (hold_subcode = 102 or (is_of_memory and fault_in_words <> 'other')) then 'memory'
            when code = 13
                then case
                    when regexp_matches(reason, 'reading from .*\(errno 2\)') then 'no_input'
                    when regexp_matches(reason, 'reading from .*\(errno 13\)') then 'unreadable_input'
                    when reason like '%://%' and regexp_matches(prose, '\b404\b|not found|does not exist') then 'no_url'
                    else 'transfer'
                end
            when code = 12
                then case
                    when regexp_matches(reason, 'reading from .*\(errno 2\)')
                        then case when has_crashed then 'crash_before_output' else 'no_output' end
                    when regexp_matches(reason, 'writ\w+ to file .*\(errno (?:2|13|21)\)') then 'no_destination'
                    else 'transfer'
                end
            when code = 6 and not regexp_matches(reason, '(?i)wrapper|singularity|apptainer|docker') then 'cannot_start'
            when code in (7, 9, 14, 22) then 'no_destination'
            when code in (8, 10) then 'no_stdin'
            when code in (5, 20, 25, 35) then 'bad_setting'
            when code = 15 or regexp_matches(reason, 'via condor_(?:hold|rm)|Python-initiated action') then 'by_hand'
            when reason = 'DAG removed: ' then 'dag_removed'
            when reason like 'DAG removed:%' then 'other'
            when
                regexp_matches(reason, '^(?:Node Error|DAG Abort|DAG Removed)|OtherJobRemoveRequirements')
                then 'with_dag'
            when code not in (0, 1, 3, 21, 26, 34) then 'other'
            when limited is not null then limited
            when own_policy = 'OnExitHold' or (code = 3 and last_exit_code <> 0)
                then
                    case
                        when
                            has_crashed or regexp_matches(policy, '(?i)ExitCode *(?:!=|=!=|>) *0')
                            then 'held_at_exit'
                        else 'own_policy'
                    end
            when reason not like '%evaluated to%' and fault_in_words is not null
                then case
                    when fault_in_words = 'names_memory' and used_memory_mb > asked_memory_mb then 'memory'
                    when fault_in_words = 'names_disk' and used_disk_mb > asked_disk_mb then 'disk'
                    when fault_in_words like 'names%' then 'other'
                    when fault_in_words = 'too_much_memory' and used_memory_mb > asked_memory_mb then 'other'
                    else fault_in_words
                end
            when
                code = 21 and hold_subcode in (102, 103)
                then case when hold_subcode = 102 then 'memory' else 'time' end
            when own_policy is not null then 'own_policy'
            when reason is null then 'no_reason'
            else 'other'
        end as fault
    from coded
    left join faults_by_wording using (prose)
