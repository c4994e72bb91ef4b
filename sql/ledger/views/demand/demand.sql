-- One row per hour, group and resource that the group's jobs held or waited for in that hour. The hour in which the
-- data end is counted only up to then, so its means are too low.
-- public: yes
-- dated by: hour
-- days from: attempts.slot_started_at to slot_ended_at, attempts.waiting_from to slot_started_at,
--   unserved_waits.waiting_from to ended_at
-- export: daily
-- handed over: all
-- column hour: When the hour begins.
-- column resource: cpus, gpus or memory, which is in GiB.
-- column in_use: What the jobs' slots held, on average over the hour.
-- column waiting: What idle jobs waited for, on average over the hour. Jobs that are known to have been held, deferred
--   or unmatchable do not count.
with by_resource as (
    select
        hour,
        acct_group,
        unnest(['cpus', 'gpus', 'memory']) as resource,
        unnest([sum(used_cores), sum(used_gpus), sum(used_gib)]) as in_use,
        unnest([sum(waiting_cores), sum(waiting_gpus), sum(waiting_gib)]) as waiting
    from internal.hourly_demand
    group by hour, acct_group
)

select * from by_resource
where in_use > 0 or waiting > 0
