-- One row per DAG node that cannot run because a root cause (see root_causes) is upstream of it. The column upstream is
-- a bit string with one bit for each root cause of the DAG.
-- Two things keep the rows few when nodes have many parents. Causes travel together in the bit string, and each PARENT
-- ... CHILD statement is one vertex of the graph rather than an edge for every parent and child.
-- write: scratch
with recursive links as (
    select * from internal.dag_links
    where not is_weak and dag_path in (select root_causes.dag_path from root_causes)
),

downward as (
    select dag_path, ' ' || link as upper_end, unnest(children) as node from links
),

arcs as materialized (
    select dag_path, unnest(parents) as upper_end, ' ' || link as lower_end from links
    union all
    select downward.dag_path, downward.upper_end, downward.node
    from downward
    inner join node_states using (dag_path, node)
    where node_states.status = 'waiting'
),

reached (dag_path, vertex, upstream) as (
    select dag_path, node, set_bit(bitstring('0', causes), place, 1) from root_causes
    union
    select reached.dag_path, arcs.lower_end, bit_or(reached.upstream)
    from reached
    inner join arcs on reached.dag_path = arcs.dag_path and reached.vertex = arcs.upper_end
    group by reached.dag_path, arcs.lower_end
)

select reached.dag_path, node_states.node, bit_or(reached.upstream) as upstream
from reached
inner join node_states on reached.dag_path = node_states.dag_path and reached.vertex = node_states.node
where node_states.status = 'waiting'
group by reached.dag_path, node_states.node
