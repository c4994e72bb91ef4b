-- The time zone by whose days sums are kept; NULL if none are.
-- write: constant
select max(timezone) from internal.state
