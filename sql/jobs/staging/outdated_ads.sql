-- One row per ad of a finished job, stored or new, that is dropped because there is a better ad of the same job.
-- write: scratch
-- runs before: job_records
with new_ads as not materialized (
    select
        job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id,
        job_id_schedd(global_job_id) as schedd,
        cluster_id, proc_id, owner, submitted_at, ended_at, attributes, stream, position
    from staged_jobs
),

ads as not materialized (
    select * from new_ads
    union all by name
    select global_job_id, schedd, cluster_id, proc_id, owner, submitted_at, ended_at, attributes, stream, position
    from rows_of_jobs('internal.job_records', 'staged_jobs') as job_records
),

repeated as (
    select global_job_id from ads
    semi join new_ads using (global_job_id)
    group by global_job_id
    having count(*) > 1
),

-- The ad with more attributes is kept, else the later one.
lesser as (
    select stream, position from ads
    semi join repeated using (global_job_id)
    qualify row_number() over (partition by global_job_id order by attributes desc, stream desc, position desc) > 1
),

-- An ad without a GlobalJobId was saved with only some attributes. Drop it if a full ad agrees with it.
projections as (
    select part.stream, part.position
    from ads as part
    inner join ads as whole using (cluster_id, proc_id)
    where
        part.schedd is null and whole.schedd is not null
        and (whole.submitted_at <> part.submitted_at) is not true
        and (whole.ended_at <> part.ended_at) is not true
        and (whole.owner <> part.owner) is not true
)

select * from lesser
union
select * from projections
