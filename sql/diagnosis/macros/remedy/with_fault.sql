-- Adds the column fault, a key of the view faults, to the output of with_policy, which `with_limit` names; and
-- site_rule, the operator's own rule that fits, if one does. Such a rule is trusted most, then the job's figures and
-- the policy expression that stopped it, and then the view fault_rules.
create macro with_fault(with_limit) as table
    with coded as materialized (
        select
            *,
            cause in ('held', 'removed', 'restarts') as is_stopped,
            case
                when not is_stopped then null
                -- Older versions use 12 and 13 for receiving and sending, not for output and input. Their words tell.
                when coalesce(hold_code, 0) not in (0, 12, 13) then hold_code
                when regexp_matches(reason, '(?i)Transfer input files fail') then 13
                when regexp_matches(reason, '(?i)Transfer output files fail|STARTER [^;]{0,60}failed to send') then 12
                when
                    regexp_matches(reason, '(?i)SHADOW [^;]{0,60}failed to send|STARTER [^;]{0,60}failed to (?:wr|rec)')
                    then 13
                when hold_code <> 0 then hold_code
                -- dagman.out gives the reason for a hold but not its code, so infer a missing code from the reason.
                when reason like '%Failed to execute%' then 6
                when regexp_matches(reason, 'Failed to open .* as standard (?:output|error)') then 7
                when reason like '%Failed to open % as standard input%' then 8
                when reason like '%Cannot access initial working directory%' then 14
                when reason like '%Failed to initialize user log%' then 22
                when reason like 'Spooling input data files%' then 16
                when reason like '%max total %load bytes exceeded%' then 33
                when reason like '%exceeded allowed job duration%' then 46
                when reason like '%exceeded allowed execute duration%' then 47
                else 0
            end as code,
            -- A shell exits with 128 plus the number of the signal that ended its command.
            coalesce(
                exit_signal, last_exit_signal,
                case
                    when signal_name(coalesce(exit_code, last_exit_code) - 128) is not null
                        then coalesce(exit_code, last_exit_code) - 128
                end
            ) as signal,
            used_memory_mb > asked_memory_mb as is_over_memory,
            used_disk_mb > asked_disk_mb as is_over_disk,
            coalesce(last_exit_code <> 0 or last_exit_signal is not null, false)
            or (last_exit_code is null and words.weight > 1) as has_crashed
        from query_table(with_limit)
    ),

    texts as materialized (
        select trouble, reads, code, subcode, plain_words(message) as prose
        from (
            select
                trouble,
                unnest([case when is_stopped then 'reason' else 'submit' end, 'headline', 'output']) as reads,
                unnest([code, null, null]) as code,
                unnest([hold_subcode, null, null]) as subcode,
                unnest([
                    case when is_stopped then coalesce(reason, '') when cause = 'submit_failed' then reason end,
                    words.headline, words.quote
                ]) as message
            from coded
        ) as messages
        where message is not null
    ),

    -- DuckDB compiles a pattern for each text that it is tried on, so try each only once, and only if its code fits.
    fitting as (
        select
            distinct_texts.*,
            min(rules.place) as place,
            arg_min(rules.fault, rules.place) as fault
        from (select distinct * exclude (trouble) from texts) as distinct_texts
        inner join internal.fault_rules as rules
            on
                case
                    when
                        contains(rules.reads, distinct_texts.reads)
                        and (rules.codes is null or list_contains(rules.codes, distinct_texts.code))
                        and (rules.subcode is null or distinct_texts.subcode = rules.subcode)
                        then regexp_matches(distinct_texts.prose, rules.pattern)
                end
        group by all
    ),

    by_rules as (
        select
            texts.trouble,
            min(fitting.fault) filter (where texts.reads in ('reason', 'submit')) as fault_of_reason,
            arg_min(fitting.fault, fitting.place) filter (where texts.reads in ('headline', 'output'))
                as fault_of_output
        from texts
        inner join fitting
            on
                texts.reads = fitting.reads and texts.prose = fitting.prose
                and texts.code is not distinct from fitting.code and texts.subcode is not distinct from fitting.subcode
        group by texts.trouble
    ),

    by_site as (
        select coded.trouble, arg_min(site_rules, site_rules.place) as site_rule
        from coded
        inner join internal.site_rules
            on
                case
                    when
                        coded.cause <> 'subdag'
                        and (site_rules.code is null or coded.hold_code = site_rules.code)
                        and (site_rules.subcode is null or coded.hold_subcode = site_rules.subcode)
                        and (site_rules.exit_code is null or coded.exit_code = site_rules.exit_code)
                        then
                            site_rules.pattern is null
                            or regexp_matches(
                                concat_ws(chr(10), coded.reason, coded.words.quote), '(?im)' || site_rules.pattern
                            )
                end
        group by coded.trouble
    ),

    weighed as (
        select
            *,
            case
                when signal = 9 and used_memory_mb >= 0.95 * asked_memory_mb then 'killed_at_memory'
                when fault_of_output = 'full' and used_disk_mb >= 0.95 * asked_disk_mb then 'disk'
                when fault_of_output is not null then fault_of_output
                when signal = 4 then 'old_cpu'
            end as fault_of_program,
            case
                when fault_of_reason = 'if_by_owner'
                    -- An administrator's own words may give a cause that a release would not mend.
                    then case
                        when regexp_extract(reason, '\(by user ([^)@]*)', 1) = coalesce(owner, nullif(
                            regexp_extract(reason, '\(by user (?:root\b|condor\b|([^)@]*))', 1), ''
                        )) then 'by_hand'
                    end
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
        from coded
        left join by_rules using (trouble)
        left join by_site using (trouble)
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
