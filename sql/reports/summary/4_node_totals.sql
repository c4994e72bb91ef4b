-- Sums over the nodes' successful jobs, against the time in DAGMan.
-- layout: own
select * from node_totals
