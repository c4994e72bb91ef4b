-- The title of a recorded alarm. If it names an owner, a workflow or a group that may be someone else's, a plain one.
create macro what_for_caller(kind, what, whom) as case
    when is_all_own(whom) then what
    when kind = 'starved' then 'Some jobs get no slots'
    when kind = 'failure_rate' then 'Jobs are failing'
    else what
end
