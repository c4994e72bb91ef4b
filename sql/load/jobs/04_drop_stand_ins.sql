-- An ad without a GlobalJobId is a projection of the whole ad that it agrees with.
delete from internal.job_records
where
    schedd is null
    and exists (
        select 1
        from internal.job_records as whole
        where
            whole.schedd is not null
            and whole.cluster_id = job_records.cluster_id and whole.proc_id = job_records.proc_id
            and (whole.submitted_at <> job_records.submitted_at) is not true
            and (whole.ended_at <> job_records.ended_at) is not true
            and (whole.owner <> job_records.owner) is not true
    )
