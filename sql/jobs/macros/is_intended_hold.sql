-- Whether a hold is a normal step: by a user's condor_hold, submitted on hold, or spooling input.
create macro is_intended_hold(code) as coalesce(code in (1, 15, 16), false)
