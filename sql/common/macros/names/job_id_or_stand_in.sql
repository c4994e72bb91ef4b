-- A job's GlobalJobId; for an ad that has none, a stand-in of the same shape that names no schedd.
create macro job_id_or_stand_in(job_id, its_cluster, its_proc, queued_at) as
coalesce(job_id, concat('#', its_cluster, '.', its_proc, '#', epoch_us(queued_at) // 1000000))
