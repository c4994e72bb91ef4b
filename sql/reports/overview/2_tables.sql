-- The same as tables with totals.
-- layout: own
-- rows: all
select * from overview_tables
order by section, site, job_type
