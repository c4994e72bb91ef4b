-- The time that views treat as "now". It is the time of the newest record rather than the clock's, or the variable
-- `until` if that is earlier. NULL if the warehouse is empty.
-- DuckDB sees it as a constant, so a filter on it can skip stored rows without reading them.
create macro pool_now() as
case when newest_record_at() is not null then least(newest_record_at(), getvariable('until')::timestamptz) end
