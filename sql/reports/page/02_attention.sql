-- Needs attention.
select * from attention
order by urgency asc, how_many desc, what asc
