-- An ad's text as a map from lower-cased attribute name to value as written. The last duplicate wins.
create macro parse_ad(ad_text) as list_transform(
    [list_reverse(list_filter(string_split(ad_text, chr(10)), lambda line: line <> '' and line not like '***%'))],
    lambda lines: list_transform(
        [list_transform(lines, lambda line: lower(split_part(line, ' = ', 1)))],
        lambda names: map_from_entries(list_reverse(list_filter(
            list_transform(lines, lambda line, i: { 'key': names[i], 'value': line[length(names[i]) + 4:] }),
            lambda entry, i: list_position(names, entry.key) = i
        )))
    )[1]
)[1]
