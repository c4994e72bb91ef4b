insert into dirty_nodes
select node from stale_timelines
where node is not null
union
select node from internal.timelines
semi join dirty_ids using (cluster_id, proc_id)
where node is not null
