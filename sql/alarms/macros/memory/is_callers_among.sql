-- Whether the variables `schedd`, `owner`, `acct_group` and `dag` choose some of the jobs that whom_of has summed up.
-- An alarm that names no jobs concerns everyone.
-- filter: yes
create macro is_callers_among(whom) as whom is null or coalesce(
    (getvariable('schedd') is null or list_contains(whom.schedds, getvariable('schedd')::varchar))
    and (getvariable('owner') is null or list_contains(whom.owners || whom.users, getvariable('owner')::varchar))
    and (
        getvariable('acct_group') is null
        or len(list_filter(whom.groups, lambda item: is_in_group(item, getvariable('acct_group')::varchar))) > 0
    )
    and (getvariable('dag') is null or len(list_filter(whom.dag_paths, lambda item: is_chosen_dag(item))) > 0),
    false
)
