-- Gives the stored DAG paths that come from ads the name of their schedd's machine. The models do that for new rows;
-- this is for when a load has changed schedd_machines. The temporary table relocated has the schedds that it is about,
-- each with its machine or NULL.
update internal.job_records set dag_path = path_on(relocated.machine, local_path(dag_path))
from relocated
where job_records.schedd = relocated.schedd and dag_path is not null;

update internal.queue_records set dag_path = path_on(relocated.machine, local_path(dag_path))
from relocated
where queue_records.schedd = relocated.schedd and dag_path is not null;

update internal.held_jobs set dag_path = path_on(relocated.machine, local_path(dag_path))
from relocated
where held_jobs.schedd = relocated.schedd and dag_path is not null;

update internal.attempts set dag_path = path_on(relocated.machine, local_path(dag_path))
from relocated
where attempts.schedd = relocated.schedd and dag_path is not null;

update internal.unserved_waits set dag_path = path_on(relocated.machine, local_path(dag_path))
from relocated
where unserved_waits.schedd = relocated.schedd and dag_path is not null;
