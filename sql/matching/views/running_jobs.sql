-- One row per job that has a slot now, or had one at the time of the variable `until`. No other variable filters it.
select charged_user, acct_group from internal.pool_queue
where
    is_running(status) and (
        not asks_for_the_past() or not exists (
            select 1 from internal.attempts
            where
                attempts.global_job_id = pool_queue.global_job_id
                and attempts.ended_at between pool_queue.snapshot_at and pool_now()
        )
    )
union all
select coalesce(acct_user, owner), acct_group from internal.attempts
where asks_for_the_past() and slot_started_at <= pool_now() and slot_ended_at > pool_now()
