-- The spread of each stage.
select * from delay_percentiles
order by stage, median_seconds, jobmanager
