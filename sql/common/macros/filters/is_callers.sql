-- Whether a job passes the variables schedd and owner. Alarms judge the whole pool, and go to those they concern.
create macro is_callers(its_schedd, its_owner, its_user) as coalesce(
    (getvariable('schedd') is null or its_schedd = getvariable('schedd')::varchar)
    and (getvariable('owner') is null or getvariable('owner')::varchar in (its_owner, its_user)),
    false
)
