-- Whether a VacateReasonCode says that the startd refused to start the job, so that the job never had the slot. A
-- record with such a code still carries the exit status and LastVacateTime of the previous attempt.
create macro is_refusal(code) as coalesce(code between 1026 and 1036, false)
