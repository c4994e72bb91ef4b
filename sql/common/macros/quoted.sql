-- A value as an SQL string, for building a query that holds a user's text.
create macro quoted(its_value) as
coalesce(chr(39) || replace(its_value::varchar, chr(39), chr(39) || chr(39)) || chr(39), 'null')
