-- An aggregate: the three latest of these jobs, as the column `examples` of a rule.
create macro some_jobs(its_cluster, its_proc, its_schedd) as
coalesce(max({ 'cluster_id': its_cluster, 'proc_id': its_proc, 'schedd': its_schedd }, 3), [])
