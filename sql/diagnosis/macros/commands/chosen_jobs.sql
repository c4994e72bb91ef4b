-- The arguments with which condor_qedit, condor_release and condor_rm act on just some held jobs. `ids` lists them, or is
-- NULL if they are too many; `condition` is a ClassAd expression that chooses them.
-- Other schedds use the same ids. So if theirs cannot be named, their hold code and DAG node must agree as well.
create macro chosen_jobs(its_schedd, ids, condition, its_code, its_node) as case
    when is_schedd_name(its_schedd)
        then concat(
            '-name ', its_schedd, ' ', coalesce(ids, '-constraint ' || shell_word('JobStatus == 5 && ' || condition))
        )
    else '-constraint ' || shell_word(concat(
        'JobStatus == 5 && ', condition, ' && HoldReasonCode == ' || its_code,
        ' && DAGNodeName == "' || regexp_replace(its_node, '(["\\])', '\\\1', 'g') || '"'
    ))
end
