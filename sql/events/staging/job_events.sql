-- One row per event of a job whose row of timelines is computed in this step of the load.
-- write: view
select * from rows_of_jobs('internal.event_copies', 'changed_ids') as event_copies
where
    not is_repeat and job_key is not null and proc_id >= 0
    and job_key not in (
        select earlier_timelines.job_key from earlier_timelines
        where earlier_timelines.is_frozen
    )
