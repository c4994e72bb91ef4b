-- An ad's text as a map from lower-cased attribute name to value as written. The last duplicate wins.
-- The two outer list_transform calls only give names to `lines` and `names`.
create macro parse_ad(ad_text) as list_transform(
    [list_reverse(list_filter(string_split(ad_text, chr(10)), lambda line: line <> '' and line not like '***%'))],
    lambda lines: list_transform(
        [list_transform(lines, lambda line: lower(split_part(line, ' = ', 1)))],
        lambda names: map_from_entries(list_transform(
            list_sort(list_distinct(names)),
            lambda name: row(name, substr(lines[list_position(names, name)], length(name) + 4))
        ))
    )[1]
)[1]
