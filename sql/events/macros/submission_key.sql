-- A key that identifies a job by its submit event. It uses the schedd's address rather than its name, so the key stays
-- the same when the name is learnt later.
create macro submission_key(address, its_cluster, its_proc, queued_at) as
md5_number_lower(concat_ws(' ', address, its_cluster, its_proc, epoch_us(queued_at)))
