-- One row per idle job, with how many slots match it and why it waits.
-- Both are NULL if there is no sample of machines from within a day of the job's snapshot, or if no slot matches but
-- the job may flock or wait for a pilot. A deferral or a concurrency limit is given as the reason even then.
-- public: yes
-- morning: worked out once
-- column matching_slots: Slots, claimed or not, that as they are now meet the job's Requirements and accept the job.
-- column free_slots: Those of the matching slots that are unclaimed.
-- column waits_for: requirements (no slot meets them), refused (by the slots), busy, quota, share, limit (a
--   concurrency limit), deferral (it is not due yet) or negotiator.
-- column reason: Why it waits, in words, with the clause to blame.
-- column snapshot_at: When the job was seen idle.
with shares as (
    select * from internal.current_shares
),

quotas as (
    select lower(name) as group_name, max(quota) as quota, max(in_use) as in_use from shares
    where is_group
    group by all
    -- Skip a group that several pools or negotiators report, since it is not known which of them serves a job.
    having count(*) = 1
),

priorities as (
    select regexp_replace(name, '@[^@]*$', '') as submitter, max(priority) as priority from shares
    where not is_group
    group by all
    having count(*) = 1
),

sampled as (
    select max(snapshot_at) as heard_at from internal.machine_snapshots
),

placed as (
    select
        idle.*,
        priorities.priority,
        min(priorities.priority) filter (where idle.fitting_slots > 0) over () as best_priority,
        quotas.quota,
        quotas.in_use,
        idle.is_negotiated and idle.deferred_until is null
        and abs(epoch(sampled.heard_at) - epoch(idle.snapshot_at)) <= 86400
        and (
            idle.fitting_slots > 0
            or not (
                thresholds.has_other_slots or flocking.schedd is not null or idle.may_leave is true
                or (len(idle.desired_sites) > 0) is true
            )
        ) as are_slots_known
    from internal.idle_queue as idle
    cross join sampled
    cross join internal.thresholds
    left join internal.flocking_schedds as flocking using (schedd)
    left join priorities on coalesce(idle.accounting_group, idle.owner) = priorities.submitter
    left join quotas on lower(idle.acct_group) = quotas.group_name
),

judged as (
    select
        *,
        case
            when deferred_until is not null then 'deferral'
            when reached_limit is not null and (fitting_slots = 0 or lacking <> '') is not true then 'limit'
            when are_slots_known is not true then null
            when fitting_slots = 0 and wanted_slots > 0 then 'refused'
            when fitting_slots = 0 or lacking <> '' then 'requirements'
            when free_slots is null then null
            -- Blame the quota only if the group is within it. A group that is over it may evidently use spare slots.
            when free_slots > 0 and in_use <= quota and in_use + coalesce(request_cpus, 1) > quota then 'quota'
            when free_slots > 0 then 'negotiator'
            when priority > 2 * best_priority then 'share'
            else 'busy'
        end as waits_for
    from placed
)

select
    schedd,
    cluster_id,
    proc_id,
    case when waits_for in ('requirements', 'refused') then 0 when are_slots_known then judged.matching_slots end
        as matching_slots,
    case
        when waits_for in ('requirements', 'refused') then true
        when are_slots_known and fitting_slots > 0 then false
        -- If the ad has no Requirements, it is enough that some slot is large enough. That does not apply with the
        -- variable `until`, because the jobs of earlier snapshots are never matched.
        when are_slots_known and not has_requirements and lacking = '' and getvariable('until') is null then false
    end as is_unmatchable,
    case waits_for
        when 'requirements'
            then coalesce(
                'no slot meets ' || clauses || coalesce('; it asks for too much ' || nullif(lacking, ''), ''),
                'it asks for too much ' || nullif(lacking, ''),
                'no slot matches it both ways'
            )
        when 'refused' then concat('every slot that it could use refuses it', ', by ' || clauses)
        when 'deferral' then 'it is deferred until ' || strftime(deferred_until, '%Y-%m-%d %H:%M')
        when 'limit' then printf('the concurrency limit %s is reached', reached_limit)
        when 'quota' then printf('a slot is free, but group %s uses %g of its quota of %g', acct_group, in_use, quota)
        when 'negotiator' then 'a slot is free; the negotiator has not matched it yet, or a limit holds it back'
        when 'share'
            then printf(
                'every slot that it could use is busy, and its share is low: priority %.0f against another''s %.0f',
                priority, best_priority
            )
        when 'busy' then 'every slot that it could use is busy'
    end as reason,
    waits_for,
    case when waits_for in ('requirements', 'refused') then 0 when are_slots_known then judged.free_slots end
        as free_slots,
    case when waits_for in ('requirements', 'refused') then nullif(judged.lacking, '') end as lacking,
    global_job_id, owner, acct_group, acct_user, workflow, universe, idle_seconds, request_cpus, request_memory_mb,
    request_gpus, snapshot_at
from judged
