-- Division that gives NULL when the divisor is 0.
create macro ratio(part, whole) as part / nullif(whole, 0)
