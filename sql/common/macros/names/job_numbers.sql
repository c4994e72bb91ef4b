-- The three highest in a list of structs that have cluster_id and proc_id, as texts such as '12.0'. `max(job, 3)` gives
-- such a list. Making the texts only then is far quicker than to make one for every job.
create macro job_numbers(jobs) as
list_transform(list_reverse_sort(jobs)[:3], lambda job: concat(job['cluster_id'], '.', job['proc_id']))
