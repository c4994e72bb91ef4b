-- Involvement and ratios.
select * from jobmanager_ratios
order by jobmanager
