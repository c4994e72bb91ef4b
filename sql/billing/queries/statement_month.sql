-- One row, about the statement's month. It can be compared with the month before only if the records cover both.
select
    *,
    is_whole and lag(is_whole) over (order by month) as is_comparable,
    (select count(*) from report.rates) > 0 as has_rates,
    (select max(rates.currency) from report.rates) as currency
from report.statement_months
qualify is_chosen
