-- The arguments with which condor_qedit, condor_release and condor_rm act on just some held jobs. `ids` lists them, or
-- is NULL if they are too many; `condition` is a ClassAd expression that chooses them.
-- Other schedds use the same ids. Without an ad of the jobs, their schedd is known at best by its host, which may have
-- several. Their hold code and DAG node must then agree as well.
create macro chosen_jobs(its_schedd, ids, condition, its_code, its_node, has_ad) as concat(
    case when is_schedd_name(its_schedd) then '-name ' || its_schedd || ' ' end,
    case
        when has_ad and is_schedd_name(its_schedd)
            then coalesce(ids, '-constraint ' || shell_word('JobStatus == 5 && ' || condition))
        else '-constraint ' || shell_word(concat(
            'JobStatus == 5 && ', condition, ' && HoldReasonCode == ' || its_code,
            ' && DAGNodeName == "' || regexp_replace(its_node, '(["\\])', '\\\1', 'g') || '"'
        ))
    end
)
