-- By user.
-- layout: own
with labelled as ( -- noqa: ST03
    select *, acct_user as label from report.statement_accounts
)

select label as acct_user, * exclude (label)
from summed_accounts('labelled')
where core_hours > 0 or jobs > 0
order by core_hours desc, label asc
