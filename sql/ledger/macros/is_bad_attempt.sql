-- Whether an attempt counts against its host, because it failed (see is_failed_attempt) or ended in an unintended hold.
create macro is_bad_attempt(its_outcome, its_seconds, its_code) as
(is_failed_attempt(its_outcome, its_seconds) or (its_outcome = 'held' and not is_intended_hold(its_code)))
