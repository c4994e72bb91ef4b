-- Waits by group.
-- layout: own
with labelled as ( -- noqa: ST03
    select *, acct_group as label from internal.served_waits
)

select * from summed_waits('labelled')
order by starts desc, label asc
