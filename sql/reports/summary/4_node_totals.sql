-- Sums over the nodes' successful jobs, against the time in DAGMan.
select * from node_totals
