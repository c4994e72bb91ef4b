-- Whether a policy of the pool or of the job held or removed an attempt, as for using too much memory or time.
-- A removal has no code, and a policy may word its reason freely. But the schedd adds "(by user NAME)" to the reason of
-- every removal that a person or DAGMan asks for. A removal without a reason is not taken for a policy's.
create macro is_stopped_by_policy(its_outcome, its_code, its_reason) as coalesce(
    case its_outcome
        when 'held' then its_code in (3, 21, 26, 32, 33, 34, 46, 47)
        when 'removed' then not regexp_matches(its_reason, '^\s*$|by (the )?user|condor_rm|OtherJobRemoveRequirements')
    end,
    false
)
