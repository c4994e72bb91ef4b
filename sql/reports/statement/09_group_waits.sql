-- Waits by group.
-- layout: own
select
    acct_group as label,
    count(*) as starts,
    quantile_cont(waited_seconds, 0.5) as median_seconds,
    quantile_cont(waited_seconds, 0.9) as p90_seconds
from internal.served_waits
group by label
order by starts desc, label asc
