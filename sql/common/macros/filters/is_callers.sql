-- Whether a job belongs to the schedd and owner that the variables of those names choose. Alarms are computed from all
-- jobs; the filter only hides rows.
create macro is_callers(its_schedd, its_owner, its_user) as coalesce(
    (getvariable('schedd') is null or its_schedd = getvariable('schedd')::varchar)
    and (getvariable('owner') is null or getvariable('owner')::varchar in (its_owner, its_user)),
    false
)
