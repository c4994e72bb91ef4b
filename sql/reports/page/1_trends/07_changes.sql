-- Last night against the week before.
-- layout: own
select
    case when dimension = 'pool' then 'whole pool' else dimension || ' ' || label end as what,
    measure,
    last_night,
    previous_night,
    norm as usual,
    is_unusual
from nightly_changes
where norm is not null and (is_unusual or dimension = 'pool')
order by dimension = 'pool' desc, jobs desc, what asc, measure asc
