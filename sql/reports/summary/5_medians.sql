-- Median delays.
select * from delay_medians
order by jobmanager
