-- A key that jobs doing the same work share, so that hosts can be compared on equal terms. The jobs of one cluster
-- share a key. Jobs that are alone in their cluster share one if they have the same owner and program.
-- `last_proc` is the highest proc_id in the job's cluster.
create macro work_key(its_schedd, its_cluster, last_proc, its_owner, its_program) as case
    when last_proc > 0 then hash(its_schedd, its_cluster)
    else hash(coalesce(its_owner, its_schedd), coalesce(its_program, ''))
end
