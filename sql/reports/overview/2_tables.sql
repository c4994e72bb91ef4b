-- The same as tables with totals.
select * from overview_tables
order by section, site, job_type
