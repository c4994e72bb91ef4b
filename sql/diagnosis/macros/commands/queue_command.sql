-- The shell command that takes a `step`, release or remove, on some held jobs. Before a release it makes the `changes`
-- that with_changes lists. `jobs` is the arguments that choose them, from chosen_jobs.
create macro queue_command(step, jobs, changes) as case step
    when 'remove' then 'condor_rm ' || jobs
    when 'release'
        then array_to_string(list_append(
            list_transform(
                changes, lambda change: concat_ws(' ', 'condor_qedit', jobs, change[3], shell_word(change[4]))
            ),
            'condor_release ' || jobs
        ), ' && ')
end
