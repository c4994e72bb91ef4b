-- An aggregate: whose jobs these are. Among the groups, '' stands for none.
create macro whom_of(its_owner, its_user, its_group, its_schedd, its_dag) as {
    'owners': list_sort(list_distinct(list(its_owner))),
    'users': list_sort(list_distinct(list(its_user))),
    'groups': list_sort(list_distinct(list(coalesce(its_group, '')))),
    'schedds': list_sort(list_distinct(list(its_schedd))),
    'dag_paths': list_sort(list_distinct(list(its_dag::varchar)))
}
