-- Median delays.
-- layout: own
select * from delay_medians
order by jobmanager
