-- Days that a history covers. If no job is known to have run or ended on such a day, then none did.
-- layout: own
select distinct day from covered_days(getvariable('since')::timestamptz)
order by day
