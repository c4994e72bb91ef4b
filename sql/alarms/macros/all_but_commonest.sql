-- How many items of a list are left without so many of its commonest values. NULLs are always left.
create macro all_but_commonest(items, how_many) as
len(items) - coalesce(list_sum(list_reverse_sort(map_values(list_histogram(items)))[:how_many]), 0)
