-- What "now" means in views: the time of the newest record, not the clock's, or the variable until if that is earlier.
-- NULL if the warehouse is empty. It is a constant to DuckDB, which can therefore skip rows by it.
create macro pool_now() as
case when newest_record_at() is not null then least(newest_record_at(), getvariable('until')::timestamptz) end
