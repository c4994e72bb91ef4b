-- By project.
-- layout: own
with labelled as ( -- noqa: ST03
    select *, project as label from report.statement_accounts
)

select label as project, * exclude (label)
from summed_accounts('labelled')
where core_hours > 0 or jobs > 0
order by core_hours desc, label asc
