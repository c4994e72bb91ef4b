-- The time of the newest record in the warehouse; NULL if there is none.
-- write: constant
select max(newest_at) from internal.newest_records
