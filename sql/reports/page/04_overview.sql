-- Jobs by site and type; a job that may run at several sites is shared among them.
select * from overview_tables
order by section, site, job_type
