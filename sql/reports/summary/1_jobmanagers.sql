-- Jobs by jobmanager.
-- layout: own
-- rows: all
select * from jobmanager_summary
