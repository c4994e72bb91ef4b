-- Last night against the week before. Under an unusual overall figure are up to two sites and two owners for which
-- it was unusual too.
-- layout: own
with pool as (
    select measure, is_unusual, sign(last_night - norm) as direction from nightly_changes
    where dimension = 'pool'
)

select
    case
        when changes.dimension <> 'pool' then changes.dimension || ' ' || changes.label
        when coalesce(getvariable('schedd'), getvariable('dag')) is null and not asks_for_own_jobs() then 'whole pool'
        else 'all chosen jobs'
    end as what,
    measure,
    changes.last_night,
    changes.previous_night,
    changes.norm as usual,
    changes.is_unusual
from nightly_changes as changes
inner join pool using (measure)
-- In a healthy pool, some owner or site is far from its norm every night. That alone is no news.
where
    changes.norm is not null and (
        changes.dimension = 'pool'
        or (changes.is_unusual and pool.is_unusual and sign(changes.last_night - changes.norm) = pool.direction)
    )
qualify
    row_number() over (
        partition by measure, changes.dimension
        order by
            abs(changes.last_night - changes.norm) * if(measure in ('jobs', 'holds'), 1, changes.jobs) desc,
            changes.label asc
    ) <= 2
order by pool.is_unusual desc, measure asc, changes.dimension = 'pool' desc, changes.dimension desc, what asc
