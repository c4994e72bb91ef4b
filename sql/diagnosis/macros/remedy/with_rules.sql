-- Tries the rules on each row of with_policy, which `with_limit` names. It adds the faults that the view fault_rules
-- finds in the reason and in the program's output, and site_rule, which is the first of the operator's rules that fits.
create macro with_rules(with_limit) as table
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
            case when is_stopped then nullif(regexp_extract(reason, '\(by user ([^)@]*)', 1), '') end as person,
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
                    words.headline,
                    -- An exception that ended the program outranks all before it, and a warning explains no failure.
                    case
                        when
                            regexp_matches(words.headline, '^[\w.]+(?:Error|Exception): ')
                            and words.headline not like '%CalledProcessError%'
                            then words.headline
                        else regexp_replace(words.quote, '(?im)^.{0,60}\b(?:warn(?:ing)?|info)\b.*$', '', 'g')
                    end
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
    )

    select * from coded
    left join by_rules using (trouble)
    left join by_site using (trouble)
