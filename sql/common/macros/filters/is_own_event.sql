-- Whether an event is of a job that belongs to those whom the variables `owner` and `acct_group` choose.
-- filter: yes
create macro is_own_event(its_schedd, its_cluster, its_proc, happened_at) as exists (
    -- The columns get new names, or they would take the place of the caller's columns in the arguments.
    with own as (
        select
            schedd as own_schedd, cluster_id as own_cluster, proc_id as own_proc, first_event_at as own_first_at,
            last_event_at as own_last_at
        from internal.timelines
        where is_own(owner, acct_user, acct_group)
    )

    select 1 from own
    where
        own_schedd = its_schedd and own_cluster = its_cluster and own_proc = its_proc
        and happened_at between own_first_at and own_last_at
)
