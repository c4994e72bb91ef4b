-- One row per event of a job whose timeline this wave writes.
-- write: view
select * from internal.event_copies
semi join changed_ids using (cluster_id, proc_id)
where
    not is_repeat and job_key is not null and proc_id >= 0
    and job_key not in (
        select earlier_timelines.job_key from earlier_timelines
        where earlier_timelines.is_frozen
    )
