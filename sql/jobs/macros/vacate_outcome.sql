-- How an attempt ended that was cut short with this VacateReasonCode and subcode. Codes under 1000 are those of holds,
-- but a subcode of -1000 or less asks the schedd to queue the job again instead.
-- NULL for the two codes that only say that the schedd stopped the job, as it does to hold it and to remove it.
create macro vacate_outcome(code, subcode) as case
    when code in (0, 1009) then null
    when code = 1023 then 'removed'
    when code >= 1000 or (code > 0 and subcode <= -1000) then 'evicted'
    when code > 0 then 'held'
end
