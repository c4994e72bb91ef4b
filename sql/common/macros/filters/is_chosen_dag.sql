-- Whether a DAG file is the one that the variable `dag` names. An absolute path also matches every DAG in that folder,
-- on any machine unless it names one, as ap1:/home does. A relative path matches the end of the DAG's path.
create macro is_chosen_dag(its_dag) as case
    when getvariable('dag')::varchar like '/%'
        then starts_with(local_path(its_dag) || '/', rtrim(getvariable('dag')::varchar, '/') || '/')
    when path_machine(getvariable('dag')::varchar) is not null
        then starts_with(its_dag || '/', rtrim(getvariable('dag')::varchar, '/') || '/')
    else ends_with('/' || its_dag, '/' || getvariable('dag')::varchar)
end
