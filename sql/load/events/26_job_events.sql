-- The events of those ids that belong to a job whose timeline is open.
create or replace temp view job_events as
select * from internal.event_copies
semi join dirty_ids using (cluster_id, proc_id)
where
    not is_repeat and job_key is not null and proc_id >= 0
    and job_key not in (
        select timelines.job_key from internal.timelines
        where timelines.is_sealed
    )
