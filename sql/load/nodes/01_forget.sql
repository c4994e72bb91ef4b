delete from internal.node_jobs
where node in (select dirty_nodes.node from dirty_nodes)
