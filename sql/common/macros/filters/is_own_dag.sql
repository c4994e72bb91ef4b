-- Whether a DAG belongs to those whom the variables `owner` and `acct_group` choose.
-- filter: yes
create macro is_own_dag(its_dag) as (
    (getvariable('acct_group') is null or its_dag in (select dags.dag_path from internal.dags_of_group as dags))
    and (
        getvariable('owner') is null or its_dag in (
            select latest.dag_path from internal.dag_executions as latest
            where latest.is_latest and latest.owner = getvariable('owner')::varchar
        )
    )
)
