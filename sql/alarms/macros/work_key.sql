-- What tells like work from other work, when hosts are compared. The procs of a cluster are the same work. Lone jobs
-- are the same work when one owner runs one program. `last_proc` is the highest proc_id of the job's cluster.
create macro work_key(its_schedd, its_cluster, last_proc, its_owner, its_program) as case
    when last_proc > 0 then concat(its_schedd, '#', its_cluster)
    else concat(coalesce(its_owner, its_schedd), ' ', its_program)
end
