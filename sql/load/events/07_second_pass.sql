-- A log with few events cannot tell that the clocks have gone back; another log with the same event can.
update copies set event_at = later_at
where
    logged_at < later_at
    and exists (
        select 1
        from copies as other
        where
            other.cluster_id = copies.cluster_id and other.proc_id = copies.proc_id
            and other.event_number = copies.event_number and other.content = copies.content
            and other.logged_at = copies.later_at and other.log_key <> copies.log_key
    )
