-- One row per DAG that belongs to the group in the variable `acct_group`. DAGMan's own job often has no group, so the
-- jobs of its nodes and sub-DAGs count too. A DAG that has jobs of another group belongs to neither.
with recursive logged as (
    select dag_path, acct_group from internal.node_jobs
    union all
    select managed_dag_path, acct_group from internal.timelines
),

members (dag_path, acct_group) as (
    select distinct dag_path, acct_group from logged
    where dag_path is not null and acct_group is not null
    union
    select dag_nodes.dag_path, members.acct_group from members
    inner join internal.dag_nodes on members.dag_path = dag_nodes.subdag_path
)

select dag_path from members
group by dag_path
having bool_and(is_in_group(acct_group, getvariable('acct_group')::varchar))
