-- The integer value of one attribute in a nested ad such as TransferInputStats. Give the name in lower case.
create macro ad_total(nested_ad, its_name) as
try_cast(regexp_extract(split_part(lower(nested_ad), ' ' || its_name || ' = ', 2), '^\d+') as bigint)
