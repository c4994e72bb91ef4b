-- One row per pair of an original job and its copy, where the ads of both are in the warehouse. A copy is made by the
-- job router, or by forwarding the job to another schedd.
-- Both ads carry the same usage, so one of them (uncounted_id) is left out of all counts.
-- write: replace by (cluster_id, proc_id) in changed_copies
-- about job: cluster_id, proc_id
-- about job: from_cluster, from_proc
-- follows job: from_cluster, from_proc
with copies as (
    select * from pairable_ads
    inner join changed_copies using (cluster_id, proc_id)
    where cluster_id in (select near.cluster_id from changed_copies as near)
),

originals as (
    select * from pairable_ads
    where cluster_id in (select changed_copies.from_cluster from changed_copies)
),

compared as (
    select
        copies.cluster_id, copies.proc_id, copies.from_cluster, copies.from_proc,
        original.global_job_id as original_id, copies.global_job_id as copy_id,
        original.has_ended as has_original_ended, copies.has_ended as has_copy_ended,
        copies.submitter_job_id = original.global_job_id as is_forwarded,
        -- RoutedFromJobId has only a cluster and proc, which an unrelated job may also have. So check further.
        copies.routed_from = original.cluster_id || '.' || original.proc_id
        and original.global_job_id <> copies.global_job_id
        and (original.submitted_at > copies.submitted_at + interval 1 minute) is not true
        and coalesce(
            nullif(original.routed_to, '') = copies.cluster_id || '.' || copies.proc_id,
            -- The router may have cleared RoutedToJobId, but it also copies the start date back to the original.
            original.routed_from is null and original.owner = copies.owner and original.started_at = copies.started_at
        ) as is_routed
    from copies
    inner join originals as original
        on copies.from_cluster = original.cluster_id and copies.from_proc = original.proc_id
)

select
    cluster_id, proc_id, from_cluster, from_proc, original_id, copy_id,
    -- Count the copy, since it is the one that ran. Count the original if only that is known to have ended.
    case when bool_or(has_original_ended) and not bool_or(has_copy_ended) then copy_id else original_id end
        as uncounted_id
from compared
where is_forwarded or is_routed
group by cluster_id, proc_id, from_cluster, from_proc, original_id, copy_id
