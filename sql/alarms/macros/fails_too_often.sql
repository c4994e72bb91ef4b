-- Whether a failure rate deserves an alarm. There must be enough attempts, and either most of them failed or far more
-- than usual did. `alerts` is the row of internal.thresholds.
-- The test for chance takes the usual rate to be at least 3%, so that a few failures after a perfect week raise no
-- alarm.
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
