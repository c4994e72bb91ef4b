-- A whole number in a nested ad such as TransferInputStats, by its name in lower case.
create macro ad_total(nested_ad, its_name) as
try_cast(regexp_extract(split_part(lower(nested_ad), ' ' || its_name || ' = ', 2), '^\d+') as bigint)
