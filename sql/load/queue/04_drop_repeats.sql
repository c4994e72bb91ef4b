-- The same snapshot may have been saved in two forms.
delete from internal.queue_records
where rowid in (
    select same_time.rowid
    from internal.queue_records as same_time
    where same_time.snapshot_at in (select new_queue.snapshot_at from new_queue)
    qualify row_number() over (
        partition by same_time.snapshot_at, same_time.schedd, same_time.cluster_id, same_time.proc_id
        order by same_time.stream desc, same_time.position desc
    ) > 1
)
