-- SQL text, starting with "and", that excludes the rows in which a column has one of these values. NULL if the list is
-- NULL.
create macro is_none_of(its_column, its_values) as
' and (' || its_column || ' in ' || quoted_list(its_values) || ') is not true'
