-- Use and cost by group, user and project. Each row says how much of the month the records cover.
-- layout: own
with labelled as ( -- noqa: ST03
    select *, { 'acct_group': acct_group, 'acct_user': acct_user, 'project': project } as label
    from report.statement_accounts
)

select
    strftime(month.month, '%Y-%m') as month,
    summed.label.acct_group,
    summed.label.acct_user,
    summed.label.project,
    summed.* exclude (label),
    month.currency,
    month.days_covered,
    month.days_in_month,
    month.is_whole
from summed_accounts('labelled') as summed
cross join report.statement_month as month
where summed.core_hours > 0 or summed.jobs > 0
order by summed.label
