-- Whether enough attempts were made, and most failed or far more than usual. alerts is the row of internal.thresholds.
-- A few percent of failures are no surprise, however clean the week before was.
create macro fails_too_often(failures, tries, usual_rate, alerts) as coalesce(
    tries >= alerts.failure_min_attempts and (
        failures > tries / 2
        or (
            failures / tries >= greatest(2 * usual_rate, usual_rate + alerts.failure_rate_rise)
            and surprise(failures, tries, greatest(usual_rate, 0.03)) > 11
        )
    ),
    false
)
