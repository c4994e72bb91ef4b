-- The schedd in a GlobalJobId.
create macro job_id_schedd(job_id) as nullif(split_part(job_id, '#', 1), '')
