-- One row per file in which dag_edges is exported. A large DAG has a file of its own, and the others share one for the
-- day on which they first started. While there are few edges, one file has them all.
with firsts as (
    select dag_path, min(started_at)::date as first_day from internal.dagman_executions
    group by dag_path
),

placed as (
    select
        dag_path,
        dag_edge_sets.digest,
        case
            when sum(dag_edge_sets.most_edges) over () <= 100000 then 'all'
            when dag_edge_sets.most_edges > 50000 then dag_path
            else coalesce(firsts.first_day::varchar, 'undated')
        end as part
    from internal.dag_edge_sets
    left join firsts using (dag_path)
)

select part, sum(digest)::varchar as version, list(dag_path) as members from placed
group by part
