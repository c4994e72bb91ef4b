-- The schedd and the startd each record an attempt; the schedd's record is kept.
delete from internal.run_records
where rowid in (
    select same_jobs.rowid
    from internal.run_records as same_jobs
    where same_jobs.cluster_id in (select staged_runs.cluster_id from staged_runs)
    qualify row_number() over (
        partition by same_jobs.global_job_id, coalesce(same_jobs.attempt, epoch_us(same_jobs.started_at))
        order by same_jobs.source asc, same_jobs.stream desc, same_jobs.position desc
    ) > 1
)
