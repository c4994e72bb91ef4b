-- Logged jobs by jobmanager.
select * from jobmanager_summary
order by submitted desc
