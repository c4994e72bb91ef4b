-- KiB in a size such as 2GB or 1.5 G. `unit` is the letter that holds where it has none. NULL for an expression.
create macro size_kb(written, unit) as
try_cast(regexp_extract(written, '(?i)^(\d{1,12}(?:\.\d+)?) *(?:[kmgt](?:i?b|[a-z]*bytes)?)?$', 1) as double)
* pow(1024, strpos('kmgt', lower(coalesce(nullif(regexp_extract(written, '[A-Za-z]'), ''), unit))) - 1)
