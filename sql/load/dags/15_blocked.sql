-- Each blocked node with the causes upstream of it, one bit a cause. Carrying sets, and passing through each
-- PARENT ... CHILD statement as one vertex, keeps a wide fan-in from multiplying the rows.
create or replace temp table blocked as
with recursive links as (
    select * from internal.dag_links
    where not is_weak and dag_path in (select new_causes.dag_path from new_causes)
),

downward as (
    select dag_path, ' ' || link as upper_end, unnest(children) as node from links
),

arcs as materialized (
    select dag_path, unnest(parents) as upper_end, ' ' || link as lower_end from links
    union all
    select downward.dag_path, downward.upper_end, downward.node
    from downward
    inner join new_nodes using (dag_path, node)
    where new_nodes.status = 'waiting'
),

reached (dag_path, vertex, upstream) as (
    select dag_path, node, set_bit(bitstring('0', causes), place, 1) from new_causes
    union
    select reached.dag_path, arcs.lower_end, bit_or(reached.upstream)
    from reached
    inner join arcs on reached.dag_path = arcs.dag_path and reached.vertex = arcs.upper_end
    group by reached.dag_path, arcs.lower_end
)

select reached.dag_path, new_nodes.node, bit_or(reached.upstream) as upstream
from reached
inner join new_nodes on reached.dag_path = new_nodes.dag_path and reached.vertex = new_nodes.node
where new_nodes.status = 'waiting'
group by reached.dag_path, new_nodes.node
