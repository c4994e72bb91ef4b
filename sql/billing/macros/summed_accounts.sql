-- The figures of a statement for each distinct `label` of the table named by `accounts`, which has the columns of
-- queries/statement_accounts.sql. The change from the month before is NULL unless is_comparable.
create macro summed_accounts(accounts) as table
    select
        label,
        coalesce(sum(jobs), 0)::bigint as jobs,
        coalesce(sum(core_hours), 0) as core_hours,
        coalesce(sum(gpu_hours), 0) as gpu_hours,
        sum(memory_gib_hours) as memory_gib_hours,
        ratio(sum(useful_core_hours), sum(measured_core_hours)) as efficiency,
        sum(lost_core_hours) as lost_core_hours,
        coalesce(sum(estimated_core_hours), 0) as estimated_core_hours,
        sum(previous_core_hours) as previous_core_hours,
        case
            when bool_and(is_comparable)
                then ratio(coalesce(sum(own.core_hours), 0), sum(own.previous_core_hours)) - 1
        end as change_rate,
        sum(cost) as cost,
        coalesce(sum(unpriced_core_hours), 0) as unpriced_core_hours
    from query_table(accounts) as own
    group by label
