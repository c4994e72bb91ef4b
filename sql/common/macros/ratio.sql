-- A quotient that is NULL where there is nothing to divide by.
create macro ratio(part, whole) as part / nullif(whole, 0)
