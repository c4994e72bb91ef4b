-- Whether a row passes the variables since, until, schedd, owner and dag, which narrow every report.
-- filter: yes
create macro in_scope(happened_at, its_schedd, its_owner, its_dag) as (
    in_period(happened_at)
    and (getvariable('schedd') is null or its_schedd = getvariable('schedd')::varchar)
    and (getvariable('owner') is null or its_owner = getvariable('owner')::varchar)
    and (
        getvariable('dag') is null
        or is_chosen_dag(its_dag)
        -- A job's ad keeps the old path of a DAG that has moved. Accept that path, unless another DAG now has it.
        or list_contains((
            select list(moved.former_path) from internal.former_dag_paths as moved
            anti join internal.dag_structures on moved.former_path = dag_structures.dag_path
            where is_chosen_dag(moved.dag_path)
        ), its_dag)
    )
)
