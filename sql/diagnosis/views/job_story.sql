-- One row per thing that happened to a job, from its event logs, queue snapshots, records of attempts and history.
-- public: yes
select
    timelines.global_job_id,
    event_copies.job_key,
    event_copies.schedd,
    event_copies.cluster_id,
    event_copies.proc_id,
    event_copies.event_at as happened_at,
    event_copies.position as place,
    'log' as source,
    coalesce(event_names.event_name, 'event ' || event_copies.event_number) as what,
    nullif(concat_ws(
        '; ',
        event_copies.execute_host,
        event_copies.rm_contact,
        event_copies.grid_resource,
        'exit code ' || event_copies.exit_code,
        'signal ' || event_copies.exit_signal,
        'core file ' || event_copies.core_file,
        event_copies.memory_usage_mb || ' MiB in use',
        event_copies.message
    ), '') as detail
from internal.event_copies
left join internal.timelines using (job_key, cluster_id, proc_id)
left join internal.event_names using (event_number)
where not event_copies.is_repeat
union all by name
select
    global_job_id, schedd, cluster_id, proc_id, snapshot_at as happened_at, 'queue' as source, status as what,
    coalesce(hold_reason, remove_reason, case when status = 'running' then execute_host end) as detail
from internal.queue_snapshots
union all by name
select
    global_job_id, schedd, cluster_id, proc_id, ended_at as happened_at, source,
    concat('attempt ', attempt, ' ended') as what,
    concat_ws('; ', execute_host, site, 'exit code ' || exit_code, 'signal ' || exit_signal) as detail
from internal.job_runs
union all by name
select
    global_job_id, schedd, cluster_id, proc_id, 'history' as source,
    unnest([submitted_at, ended_at]) as happened_at,
    unnest([-1, null]) as place,
    unnest(['submitted', status]) as what,
    unnest([executable, coalesce('exit code ' || exit_code, 'signal ' || exit_signal, remove_reason)]) as detail
from internal.jobs
