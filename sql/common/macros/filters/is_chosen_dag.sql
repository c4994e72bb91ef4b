-- Whether a DAG file is, or is in, what the variable dag names. A relative name matches the end of a path.
create macro is_chosen_dag(its_dag) as case
    when getvariable('dag')::varchar like '/%'
        then starts_with(its_dag || '/', rtrim(getvariable('dag')::varchar, '/') || '/')
    else ends_with('/' || its_dag, '/' || getvariable('dag')::varchar)
end
