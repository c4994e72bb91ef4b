-- Owners who waste the most memory. Waste is each job's request above its own peak, times its hours.
-- layout: own
with ranked as (
    select
        *,
        row_number() over (
            partition by owner
            order by wasted_gib_hours desc nulls last, batch asc, request_memory_mb asc, accounting_group asc
        ) = 1 as is_worst
    from memory_waste
)

select
    owner,
    sum(ranked.jobs)::bigint as jobs,
    round(sum(ranked.wasted_gib_hours), 1) as wasted_gib_hours,
    round(sum(saved_memory_gib_hours), 1) as advice_would_free_gib_hours,
    max(batch) filter (where is_worst) as worst_batch,
    max(
        coalesce(
            'None. ' || no_advice_reason, format('Ask for {:,} MiB, not {:,}.', suggested_mb, request_memory_mb::bigint)
        )
    ) filter (where is_worst) as advice_for_that_batch
from ranked
group by owner
having sum(ranked.wasted_gib_hours) > 0
order by sum(ranked.wasted_gib_hours) desc, owner asc
