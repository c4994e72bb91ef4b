-- Whether a hold code is part of normal work, meaning condor_hold by a user, submission on hold, or spooling of input.
create macro is_intended_hold(code) as coalesce(code in (1, 15, 16), false)
