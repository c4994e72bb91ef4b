-- A list of values as SQL text in brackets, to follow "in". NULL if the list is NULL.
create macro quoted_list(its_values) as
'(' || array_to_string(list_transform(its_values, lambda item: quoted(item)), ', ') || ')'
