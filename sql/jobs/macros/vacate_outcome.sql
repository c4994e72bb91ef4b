-- The outcome (removed, evicted or held) of an attempt that was stopped with this VacateReasonCode and subcode.
-- Codes under 1000 are hold codes, but with a subcode of -1000 or less the schedd queues the job again instead.
-- Codes 0 and 1009 give NULL. They say only that the schedd stopped the job, which it does for holds and removals
-- alike.
create macro vacate_outcome(code, subcode) as case
    when code in (0, 1009) then null
    when code = 1023 then 'removed'
    when code >= 1000 or (code > 0 and subcode <= -1000) then 'evicted'
    when code > 0 then 'held'
end
