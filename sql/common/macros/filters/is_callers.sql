-- Whether a job belongs to the schedd, owner and group that the variables choose. Alarms are computed from all jobs;
-- the filter only hides rows.
create macro is_callers(its_schedd, its_owner, its_user, its_group) as (
    (getvariable('schedd') is null or (its_schedd = getvariable('schedd')::varchar) is true)
    and is_own(its_owner, its_user, its_group)
)
