-- In the warehouse.
-- layout: own
select
    (select count(*) from jobs) as jobs,
    (select count(*) from job_runs) as job_runs,
    (select count(*) from queue) as queued,
    (
        select count(*) from internal.event_copies
        where not is_repeat
    ) as events,
    (select count(distinct dag_path) from internal.dagman_executions) as dags,
    (select count(*) from source_files) as files
