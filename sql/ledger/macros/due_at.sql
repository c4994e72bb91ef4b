-- The time before which a job could not start, because it was deferred or its factory had not yet made it. NULL for
-- most jobs. HTCondor 23 has no JobMaterializeDate, but writes that time at the end of GlobalJobId.
create macro due_at(deferred_until, materialized_at, factory_limit, its_id) as greatest(
    deferred_until,
    coalesce(materialized_at, case
        when factory_limit is not null then to_timestamp(try_cast(regexp_extract(its_id, '#(\d{10})$', 1) as bigint))
    end)
)
