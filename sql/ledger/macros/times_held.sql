-- How often a job has been held, by its ad. The hold for spooling its input is part of submitting it, and does not
-- count. Old schedds keep no count, but do keep the code of the last hold.
create macro times_held(holds, hold_code) as case
    when hold_code = 16 then greatest(coalesce(holds, 1) - 1, 0)
    else greatest(coalesce(holds, 0), (coalesce(hold_code, 0) > 0)::integer)
end
