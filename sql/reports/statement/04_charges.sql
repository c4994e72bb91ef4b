-- Charges.
-- layout: own
select
    acct_group, item, gpu_model, min(first_day) as first_day, max(last_day) as last_day, sum(hours) as hours, price,
    sum(cost) as cost
from report.statement_shares
where exists (select 1 from report.rates)
group by acct_group, place, item, gpu_model, price
order by acct_group, place, gpu_model, first_day, price
