-- Identifies a job by its submit event, whatever its schedd turns out to be called.
create macro submission_key(address, its_cluster, its_proc, queued_at) as
md5_number_lower(concat_ws(' ', address, its_cluster, its_proc, epoch_us(queued_at)))
