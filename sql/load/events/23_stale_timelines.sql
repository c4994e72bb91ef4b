create or replace temp table stale_timelines as
select job_key, node from internal.timelines
semi join dirty_ids using (cluster_id, proc_id)
where not is_sealed
