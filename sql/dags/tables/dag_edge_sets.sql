-- One row per DAG that has edges, with a digest of them. The export tells by it whether they have changed.
-- write: replace by (dag_path) in new_structures
-- forget: by (dag_path) in staged_moved_dags
-- column most_edges: How many edges it has, if no two statements give the same one.
select
    dag_path,
    sum(len(parents) * len(children))::bigint as most_edges,
    hash(dag_path, sum(hash(link, len(parents), parents, children, is_weak))) as digest
from staged_links
semi join new_structures using (stream)
group by dag_path
