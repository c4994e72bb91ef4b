-- Jobs by jobmanager.
select * from jobmanager_summary
