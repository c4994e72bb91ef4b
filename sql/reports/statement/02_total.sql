-- In all.
-- layout: own
with labelled as ( -- noqa: ST03
    select *, 'all' as label from report.statement_accounts
)

select
    month.month,
    getvariable('acct_group')::varchar as only_group,
    getvariable('owner')::varchar as only_owner,
    summed.* exclude (label),
    month.pool_core_hours,
    month.pool_gpu_hours,
    ratio(summed.core_hours, month.pool_core_hours) as core_share,
    ratio(summed.gpu_hours, month.pool_gpu_hours) as gpu_share,
    month.has_rates,
    month.currency,
    month.days_covered,
    month.days_in_month,
    month.is_whole,
    month.is_comparable
from report.statement_month as month
left join summed_accounts('labelled') as summed on true
