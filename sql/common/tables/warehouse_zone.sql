-- The time zone in which the stored daily sums count their days. NULL if no sums are stored.
-- write: constant
select max(timezone) from internal.state
