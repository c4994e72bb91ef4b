-- Involvement and ratios.
-- layout: own
-- rows: all
select * from jobmanager_ratios
order by jobmanager
