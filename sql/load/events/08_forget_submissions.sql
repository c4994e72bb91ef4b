delete from internal.submissions
using dirty_ids
where
    submissions.cluster_id = dirty_ids.cluster_id and submissions.proc_id = dirty_ids.proc_id
    and submissions.job_key not in (
        select timelines.job_key from internal.timelines
        where timelines.is_sealed
    )
