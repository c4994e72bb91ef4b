-- The last twelve months.
-- layout: own
select month, core_hours, gpu_hours, days_covered, days_in_month, is_whole from report.statement_months
order by month desc
