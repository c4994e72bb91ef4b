-- What the whole pool was short of.
-- layout: own
select * from limit_sentences
order by hours desc, resource asc
