insert into internal.submissions by name
with logged as (
    select distinct cluster_id, proc_id, submitted_from as address, event_at as submitted_at
    from copies
    where submitted_from is not null
),

ads as (
    select distinct schedd, cluster_id, proc_id, submitted_at from internal.advertised_jobs
    semi join dirty_ids using (cluster_id, proc_id)
),

-- An ad names the schedd behind an address only where nothing else fits either of them.
matched as (
    select logged.*, ads.schedd as matched_schedd
    from logged
    inner join ads using (cluster_id, proc_id)
    where abs(epoch(logged.submitted_at) - epoch(ads.submitted_at)) <= 2
    qualify
        count(*) over (partition by cluster_id, proc_id, logged.address, logged.submitted_at) = 1
        and count(*) over (partition by cluster_id, proc_id, ads.schedd, ads.submitted_at) = 1
),

keyed as (
    select *, submission_key(address, cluster_id, proc_id, submitted_at) as job_key
    from logged
    left join matched using (cluster_id, proc_id, address, submitted_at)
)

select * from keyed
anti join internal.submissions using (job_key)
