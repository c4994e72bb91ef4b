-- Adds the policy expression that stopped each job, if one did, to the output of with_figures, which `with_usage`
-- names. Where possible it also finds the comparison in that expression that was true. `larger` is the side of that
-- comparison that was greater, usually the job's use, and `bound` is the other side.
create macro with_policy(with_usage) as table
    with stopped as materialized (
        select
            *,
            coalesce(
                nullif(regexp_extract(reason, '(?s)^The .*? expression ''(.*)'' evaluated to TRUE', 1), ''),
                nullif(regexp_extract(reason, 'WANT_HOLD evaluated to true: (.*)\)', 1), ''),
                -- If the owner set a hold reason, it does not quote the expression; use the job's periodic_hold.
                case when hold_code = 3 and last_exit_code is null and hold_policy <> 'false' then hold_policy end
            ) as policy,
            coalesce(
                nullif(regexp_extract(reason, '^The job attribute (\w+) expression', 1), ''),
                case when hold_code = 3 then 'PeriodicHold' end
            ) as own_policy
        from query_table(with_usage)
    ),

    clauses as (
        select policy, unnest(string_split(policy, '||')) as clause
        from (select distinct policy from stopped) as policies
    ),

    terms as (
        select policy, clause, trim(unnest(string_split(clause, '&&'))) as term from clauses
    ),

    comparisons as (
        select
            *,
            regexp_extract(regexp_replace(term, '"[^"]*"', '""', 'g'), '^(.*?)([<>])=?(.*)$', ['a', 'sign', 'b'])
                as sides,
            case when sides['sign'] = '>' then sides['a'] else sides['b'] end as larger,
            case when sides['sign'] = '>' then sides['b'] else sides['a'] end as bound,
            '(?i)MemoryUsage|ResidentSetSize|ImageSize|ProportionalSetSize' as memory_used
        from terms
        -- "MemoryUsage > 0" only asks whether there is a measurement.
        where sides['sign'] <> '' and not regexp_full_match(bound, '[ ()0]*')
    ),

    named as (
        select
            *,
            case
                when regexp_matches(larger, '(?i)gpu') then null
                when regexp_matches(larger, memory_used) then 'memory'
                when regexp_matches(bound, memory_used) and regexp_matches(term, '(?i)RequestMemory|MemoryProvisioned')
                    then 'too_much_memory'
                when regexp_matches(larger, '(?i)DiskUsage') then 'disk'
                when regexp_matches(larger, '(?i)CpusUsage') and regexp_matches(bound, '(?i)Cpus') then 'cpus'
                -- If the clause has another comparison too, a time in it is a grace period and not a limit.
                when count(*) over (partition by policy, clause) > 1 then null
                when regexp_matches(bound, '(?i)Cpu|WallClock') then null
                when
                    regexp_matches(
                        larger, '(?i)(?:time\(\)|CurrentTime) *- *(?:my\.)?(?:Job\w*Start|Entered|Shadow|QDate)'
                    )
                    or regexp_matches(larger, '(?i)RemoteWallClockTime|ActivationTimer|TotalJobRunTime')
                    then 'time'
            end as limited
        from comparisons
    ),

    limits as (
        select
            clauses.policy, named.limited, named.term, named.larger, named.bound,
            regexp_extract(clauses.clause, '(?i)JobStatus *(?:==|=\?=|is) *(\d)', 1) as job_status,
            regexp_matches(clauses.clause, '(?i)JobCurrentStart|WallClock') as counts_running,
            regexp_matches(named.bound, '(?i)Request|Provisioned|\b(?:Memory|Disk)\b') as is_of_request,
            regexp_extract(
                named.term, '^(.*>=? *\(*)(\d{1,12}(?: *\* *\d{1,9}){0,3})([ )]*)$', ['before', 'n', 'after']
            )
                as literal,
            list_product(list_transform(string_split(literal['n'], '*'), lambda n: try_cast(n as double)))
                as fixed_limit,
            regexp_matches(named.larger, '[*/]') as is_scaled
        from clauses
        left join named using (policy, clause)
        qualify
            row_number() over (partition by clauses.policy, clauses.clause order by named.limited nulls last, term) = 1
    ),

    tested as (
        select
            stopped.trouble,
            limits.* exclude (policy),
            count(*) over (partition by stopped.trouble) as clauses,
            case
                when limits.job_status not in ('', '2') and stopped.was_running then false
                when limits.job_status = '2' and not stopped.was_running then false
                when limits.limited = 'memory' and limits.is_of_request
                    then stopped.used_memory_mb > stopped.asked_memory_mb
                when limits.limited = 'disk' and limits.is_of_request then stopped.used_disk_mb > stopped.asked_disk_mb
                when limits.limited = 'cpus' then stopped.used_cpus > stopped.asked_cpus
                when limits.limited = 'time' and not limits.is_scaled and limits.counts_running
                    then stopped.ran_seconds + 60 > limits.fixed_limit
            end as is_met,
            -- A limit on time spent idle or held is not a limit on run time.
            limits.limited <> 'time' or (
                limits.job_status in ('', '2')
                and coalesce(stopped.was_running, limits.job_status = '2' or limits.counts_running)
            ) as is_limit
        from stopped
        inner join limits using (policy)
    ),

    -- If the expression has several clauses joined by ||, keep those that the job's figures confirm, or failing that,
    -- those that they do not rule out. The next step uses them only if all are about the same limit.
    fired as (
        select * from tested
        where clauses = 1 or is_met is not false
        qualify rank() over (partition by trouble order by is_met nulls last) = 1
    ),

    agreed as (
        select * from fired
        qualify
            count(distinct coalesce(limited, '')) over (partition by trouble) = 1
            and row_number() over (partition by trouble order by term) = 1
    )

    select stopped.*, agreed.* exclude (trouble, job_status, counts_running, clauses, is_met, is_limit)
    from stopped
    left join agreed on stopped.trouble = agreed.trouble and agreed.is_limit
