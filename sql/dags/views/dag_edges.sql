-- One row per parent and child in a DAG.
-- public: yes
-- export: in parts by dag_path
-- handed over: is_own_dag(dag_path)
with by_parent as (
    select dag_path, is_weak, children, unnest(parents) as parent from internal.dag_links
)

select distinct dag_path, parent, unnest(children) as child, is_weak from by_parent
