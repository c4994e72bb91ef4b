-- The entry for one resource in a list of them; NULL if there is none.
create macro resource_named(entries, its_name) as list_filter(entries, lambda entry: entry.resource = its_name)[1]
