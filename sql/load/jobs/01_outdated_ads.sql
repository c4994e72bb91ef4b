-- The ads, old or new, of jobs that a fuller ad, else a later one, also speaks of.
create or replace temp table outdated_ads as
with new_ads as (
    select
        job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id,
        attributes, stream, position
    from staged_jobs
),

ads as (
    select * from new_ads
    union all
    select global_job_id, attributes, stream, position from internal.job_records
    semi join new_ads using (global_job_id)
),

repeated as (
    select global_job_id from ads
    group by global_job_id
    having count(*) > 1
)

select stream, position from ads
semi join repeated using (global_job_id)
qualify row_number() over (partition by global_job_id order by attributes desc, stream desc, position desc) > 1
