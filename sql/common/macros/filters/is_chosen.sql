-- Whether a job passes the variables schedd, owner, acct_group and dag.
-- filter: yes
create macro is_chosen(its_schedd, its_owner, its_user, its_group, its_dag) as (
    is_callers(its_schedd, its_owner, its_user, its_group)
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
