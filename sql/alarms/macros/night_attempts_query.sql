-- The SQL that lists the attempts that ended in a night and meet a condition.
create macro night_attempts_query(began_at, now_at, its_condition) as concat(
    'select schedd, cluster_id, proc_id, owner, workflow, site, execute_host, ended_at, run_seconds, outcome,',
    ' exit_code, exit_signal, reason from job_attempts where ended_at > ', quoted(began_at),
    ' and ended_at <= ', quoted(now_at), ' and holds_a_slot(universe) and ', its_condition, ' order by ended_at'
)
