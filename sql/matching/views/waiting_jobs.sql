-- One row per job that is waiting for a slot, and is not known to be deferred or unmatchable. If the variable `until`
-- names a time between two snapshots, the jobs that waited then are worked out from what became of them afterwards.
-- public: yes
-- column seen_at: When it is known to have been waiting: the time of its snapshot, or of `until`.
-- column idle_seconds: Seconds that it had waited by then.
-- column reason: Why it waits, as in idle_reasons.
with in_snapshots as (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, acct_group, acct_user, workflow,
        snapshot_at as seen_at, idle_seconds, reason,
        (is_unmatchable or waits_for = 'deferral') is not true as could_start
    from idle_reasons
    where holds_a_slot(universe)
)

select * exclude (could_start) from in_snapshots
where could_start and not asks_for_the_past()
union all by name
select * from waited_then('in_snapshots')
where asks_for_the_past()
