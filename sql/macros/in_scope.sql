-- Whether a row passes the variables since, until, schedd, owner and dag, which narrow every report.
create macro in_scope(happened_at, its_schedd, its_owner, its_dag) as (
    (getvariable('since') is null or happened_at >= getvariable('since')::timestamptz)
    and (getvariable('until') is null or happened_at <= getvariable('until')::timestamptz)
    and (getvariable('schedd') is null or its_schedd = getvariable('schedd')::varchar)
    and (getvariable('owner') is null or its_owner = getvariable('owner')::varchar)
    and (
        getvariable('dag') is null
        or starts_with(its_dag, getvariable('dag')::varchar || '/')
        -- The last two parts of a path still match when the run directory has been moved.
        or ends_with('/' || its_dag, '/' || regexp_extract(getvariable('dag')::varchar, '([^/]+/)?[^/]+$'))
    )
)
