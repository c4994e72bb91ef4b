-- Rows of usage_daily, each with the prices that hold for it, which are NULL if no rate does. The arguments name
-- tables. Of the rates that have begun, the one for the narrowest group holds, then one for the model, then the latest.
create macro with_rate(used, priced) as table
    with chosen as (
        select
            kinds.day, kinds.acct_group, kinds.gpu_model, prices.core_hour, prices.gpu_hour, prices.memory_gib_hour
        from (select distinct day, acct_group, gpu_model from query_table(used)) as kinds
        inner join query_table(priced) as prices
            on
                kinds.day >= prices.from_day
                and (prices.acct_group is null or is_in_group(kinds.acct_group, prices.acct_group))
                and (prices.gpu_model is null or lower(kinds.gpu_model) = lower(prices.gpu_model))
        qualify row_number() over (
            partition by kinds.day, kinds.acct_group, kinds.gpu_model
            order by coalesce(length(prices.acct_group), 0) desc, prices.gpu_model is null asc, prices.from_day desc
        ) = 1
    )

    select hours.*, chosen.* exclude (day, acct_group, gpu_model)
    from query_table(used) as hours
    left join chosen
        on
            hours.day = chosen.day and hours.acct_group is not distinct from chosen.acct_group
            and hours.gpu_model is not distinct from chosen.gpu_model
