-- The SQL that adds to a condition that a column has none of these values; NULL if there are none.
create macro is_none_of(its_column, its_values) as
' and (' || its_column || ' in (' || array_to_string(list_transform(its_values, lambda item: quoted(item)), ', ')
|| ')) is not true'
