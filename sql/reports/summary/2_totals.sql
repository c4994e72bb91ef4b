-- Jobs in all.
select * from jobmanager_totals
