-- One row per node on the critical path of a DAG's latest execution, which is the chain of nodes that decided how long
-- it took. The chain is traced back from the node that ended last, always to the parent that ended last.
-- write: replace by (dag_path) in changed_dags
-- forget: by (dag_path) in staged_moved_dags
-- public: yes
with recursive timed as materialized (
    select dag_path, node, kind, started_at, ended_at from node_states
    where ended_at is not null and kind <> 'service'
),

links as (
    select * from internal.dag_links
    where dag_path in (select changed_dags.dag_path from changed_dags)
),

link_ends as (
    select parents.dag_path, parents.link, max((timed.ended_at, timed.node)) as last_parent
    from (select dag_path, link, unnest(parents) as node from links) as parents
    inner join timed using (dag_path, node)
    group by parents.dag_path, parents.link
),

waited_for as materialized (
    select children.dag_path, children.node, struct_extract(max(link_ends.last_parent), 2) as parent
    from (select dag_path, link, unnest(children) as node from links) as children
    inner join link_ends using (dag_path, link)
    group by children.dag_path, children.node
    union all
    -- A FINAL node waits for everything.
    select
        dag_path,
        max(node) filter (where kind = 'final'),
        arg_max(node, (ended_at, started_at, node)) filter (where kind <> 'final')
    from timed
    group by dag_path
),

walk (dag_path, node, from_end, most) as (
    select dag_path, arg_max(node, (kind = 'final', ended_at, started_at, node)), 0, count(*) from timed
    group by dag_path
    union all
    select walk.dag_path, waited_for.parent, walk.from_end + 1, walk.most
    from walk
    inner join waited_for on walk.dag_path = waited_for.dag_path and walk.node = waited_for.node
    -- A DAG edited since it ran may have a cycle.
    where walk.from_end + 1 < walk.most
)

select
    dag_path,
    row_number() over (partition by dag_path order by walk.from_end desc) as step,
    node,
    timed.started_at,
    timed.ended_at,
    seconds_between(timed.started_at, timed.ended_at) as node_seconds
from walk
inner join timed using (dag_path, node)
