-- Jobs in all.
-- layout: own
select * from jobmanager_totals
