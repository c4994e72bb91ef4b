-- What this rests on.
-- layout: own
with month as (
    select * from report.statement_month
),

spans as (
    select min(day) as first_day, max(day) as last_day
    from (select unnest(missing_days) as day, generate_subscripts(missing_days, 1) as place from month) as days
    group by day - place::integer
),

missing as (
    select
        string_agg(
            concat(day(first_day), case when last_day > first_day then ' to ' || day(last_day) end), ', '
            order by first_day
        ) as days
    from spans
),

histories as (
    select distinct stream from internal.job_records
    where in_period(ended_at)
),

problems as (
    select
        count(*) filter (where kind = 'gap' and (first_seen_at < getvariable('since')::timestamptz) is not true)
            as gaps,
        count(*) filter (where kind = 'record' and stream in (select histories.stream from histories)) as records
    from internal.problems
    where resolved_at is null
),

running as (
    select count(*) as jobs from internal.counted_attempts
    where
        outcome = 'running' and holds_a_slot(universe) and is_own(owner, acct_user, acct_group)
        and slot_started_at <= getvariable('until')::timestamptz
        and (slot_ended_at < getvariable('since')::timestamptz) is not true
),

hours as (
    select
        sum(core_hours) as core_hours,
        sum(estimated_core_hours) as estimated,
        sum(core_hours) filter (where acct_user is null) as ownerless
    from report.statement_accounts
),

unpriced as (
    select
        sum(hours) filter (where price is null and item = 'core_hours') as core_hours,
        sum(hours) filter (where price is null and item = 'gpu_hours') as gpu_hours,
        sum(hours) filter (where price is null and item = 'memory_gib_hours') as gib_hours,
        sum(hours) filter (where price = 0 and item = 'core_hours') as free_core_hours,
        sum(hours) filter (where price = 0 and item = 'gpu_hours') as free_gpu_hours
    from report.statement_shares
),

recorded as (
    select distinct acct_group, lower(gpu_model) as gpu_model from internal.usage_daily_kept
),

-- A rate with a mistyped name never holds, so another prices its hours. A statement that is to be handed over does not
-- tell of the rates of groups.
unknown as (
    select list(distinct names.name order by names.name) as names
    from (
        select 'the model ' || rates.gpu_model as name, rates.acct_group from report.rates
        anti join recorded on lower(rates.gpu_model) = recorded.gpu_model
        union all
        select 'the group ' || rates.acct_group as name, rates.acct_group from report.rates
        anti join recorded on is_in_group(recorded.acct_group, rates.acct_group)
    ) as names
    where names.name is not null and (names.acct_group is null or not asks_for_own_jobs())
    having count(*) > 0
),

worded as (
    select
        unnest([
            {
                'topic': 'days', 'is_warning': not month.is_whole, 'sentence': case
                    when month.is_whole then printf('The records cover all %d days of the month.', month.days_in_month)
                    when month.days_covered < month.days_in_month
                        then concat(
                            printf('This is not the whole month: the records cover %d of its ', month.days_covered),
                            month.days_in_month, ' days. No job history that was read covers ',
                            coalesce(missing.days || strftime(month.month, ' %B'), 'it'),
                            '.'
                        )
                    when month.days_lacking > 0 then 'This may not be the whole month.'
                    else concat(
                        'This may not be the whole month: each day has records, but they ',
                        concat_ws(
                            ' and ', strftime(month.begins_late_at, 'begin only on %-d %B at %H:%M'),
                            strftime(month.ends_early_at, 'end on %-d %B at %H:%M')
                        ),
                        '.'
                    )
                end
            },
            {
                'topic': 'schedds', 'is_warning': true, 'sentence': case when month.days_lacking > 0 then concat(
                    'On ', month.days_lacking, ' of the covered days, no history was read of ',
                    some_names(month.lacking_schedds, 5),
                    '. Unless that access point was new or retired, its jobs are missing.'
                ) end
            },
            {
                'topic': 'gaps', 'is_warning': problems.records > 0 or (problems.gaps > 0 and not month.is_whole),
                'sentence': coalesce(
                    nullif(concat_ws(
                        ' ',
                        case when problems.gaps > 0 and not month.is_whole then concat(
                            'Gaps in the records that may reach into this month: ', problems.gaps, '.'
                        ) end,
                        'Records that could not be read in the history of this month: ' || nullif(problems.records, 0)
                        || '.'
                    ), '') || ' The operator can list them with condorlake status.',
                    case when month.is_whole then 'No gap in them is known.' end
                )
            },
            {
                'topic': 'estimated', 'is_warning': false, 'sentence': case
                    when hours.estimated = 0 and hours.core_hours > 0 then 'None of the hours is estimated.'
                    when hours.estimated > 0
                        then concat(
                            case
                                when hours.estimated < hours.core_hours / 1000 then 'Under 0.1%'
                                else printf('%.1f%%', 100 * hours.estimated / hours.core_hours)
                            end,
                            ' of the core-hours are estimated: jobs'' ads count them, but do not say on which day.'
                        )
                end
            },
            {
                'topic': 'running', 'is_warning': false, 'sentence': concat_ws(
                    ' ',
                    case when running.jobs > 0 then format(
                        'Jobs that were still running when last seen: {:,}. Their hours count up to then.', running.jobs
                    ) end,
                    case
                        when not month.are_queues_read
                            then 'Not every queue has been read since the month ended, so running jobs may add hours.'
                        when running.jobs = 0 then 'No job is still running from this month.'
                    end
                )
            },
            {
                'topic': 'ownerless', 'is_warning': true, 'sentence': format(
                    '{:,.2f} core-hours are of jobs that only a log knows, which have no user or group.',
                    hours.ownerless
                )
            },
            {
                'topic': 'unpriced', 'is_warning': true,
                'sentence': case when month.has_rates and unpriced.core_hours is not null then concat(
                    'No rate holds for ',
                    concat_ws(
                        ', ', format('{:,.2f} core-hours', unpriced.core_hours),
                        format('{:,.2f} GPU-hours', unpriced.gpu_hours), format('{:,.2f} GiB-hours', unpriced.gib_hours)
                    ),
                    '. They are listed among the charges, and are not in the total.'
                ) end
            },
            {
                'topic': 'free', 'is_warning': false,
                'sentence': 'The rate that holds gives no price for ' || nullif(concat_ws(
                    ' and ', format('{:,.2f} core-hours', unpriced.free_core_hours),
                    format('{:,.2f} GPU-hours', unpriced.free_gpu_hours)
                ), '') || ', so they are free.'
            },
            {
                'topic': 'rates', 'is_warning': true, 'sentence': (
                    select
                        'A rate is set for ' || some_names(unknown.names, 5) || ', but no hours on record have that'
                        || ' name. If it is mistyped, the charges are wrong: compare it with condorlake usage --by'
                        || ' group gpu_model.'
                    from unknown
                )
            }
        ]) as said,
        unnest(range(9)) as place
    from month
    cross join missing
    cross join problems
    cross join running
    cross join hours
    cross join unpriced
)

select said.topic, said.is_warning, said.sentence from worded
where said.sentence is not null
order by place
