-- Whether an attempt counts against its host: it is a failure, or ended in a hold that nobody meant.
create macro is_bad_attempt(its_outcome, its_seconds, its_code) as
(is_failed_attempt(its_outcome, its_seconds) or (its_outcome = 'held' and not is_intended_hold(its_code)))
