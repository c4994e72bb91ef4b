-- A size such as 2GB or 1.5 G, converted to KiB. `unit` is the letter (k, m, g or t) to assume if the size has none.
-- NULL if the text is an expression rather than a size.
create macro size_kb(written, unit) as
try_cast(regexp_extract(written, '(?i)^(\d{1,12}(?:\.\d+)?) *(?:[kmgt](?:i?b|[a-z]*bytes)?)?$', 1) as double)
* pow(1024, strpos('kmgt', lower(coalesce(nullif(regexp_extract(written, '[A-Za-z]'), ''), unit))) - 1)
