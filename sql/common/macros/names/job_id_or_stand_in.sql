-- A job's GlobalJobId. If the ad has none, an id of the same form is made up, with an empty schedd name.
create macro job_id_or_stand_in(job_id, its_cluster, its_proc, queued_at) as
coalesce(job_id, concat('#', its_cluster, '.', its_proc, '#', epoch_us(queued_at) // 1000000))
