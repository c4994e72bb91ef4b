-- Whether a DAG's row passes the variables that narrow every report.
-- filter: yes
create macro is_dag_in_scope(happened_at, its_schedd, its_owner, its_dag) as (
    in_scope(happened_at, its_schedd, its_owner, null::varchar, getvariable('acct_group')::varchar, its_dag)
    and (getvariable('acct_group') is null or its_dag in (select dags.dag_path from internal.dags_of_group as dags))
)
