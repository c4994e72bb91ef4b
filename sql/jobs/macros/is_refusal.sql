-- Whether a VacateReasonCode says that the startd turned the shadow away, so that the job never had the slot. Such a
-- record keeps the exit and the LastVacateTime of the attempt before it.
create macro is_refusal(code) as coalesce(code between 1026 and 1036, false)
