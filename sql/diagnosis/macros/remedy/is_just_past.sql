-- Whether a job that ran for so many seconds was stopped at this limit. Policies are checked only every few minutes.
create macro is_just_past(ran_seconds, limit_seconds) as
ran_seconds between 0.98 * limit_seconds and 1.05 * limit_seconds + least(limit_seconds, 900)
