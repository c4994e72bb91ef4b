-- The spread of each stage.
-- layout: own
-- rows: all
select * from delay_percentiles
order by stage, median_seconds, jobmanager
