-- The first few distinct names of a list, and how many more there are.
create macro some_names(all_names, most) as concat(
    array_to_string(list_sort(list_distinct(all_names))[:most], ', '),
    case when list_unique(all_names) > most then concat(' and ', list_unique(all_names) - most, ' more') end
)
