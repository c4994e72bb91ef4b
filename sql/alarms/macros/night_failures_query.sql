-- The SQL that lists last night's failed attempts that meet a condition, other than those of an outage.
create macro night_failures_query(its_condition, quick_seconds) as night_attempts_query(
    pool_now() - interval 24 hour, pool_now(), concat(
        failed_attempt_text(quick_seconds),
        its_condition,
        (
            select string_agg(' and not ' || found_outages.condition, '' order by found_outages.began_at)
            from found_outages
            where found_outages.ended_at > pool_now() - interval 24 hour
        )
    )
)
