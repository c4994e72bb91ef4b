-- A sentence that says why nothing can be quoted from a job's file. `which` is "error", "output" or "error or output".
create macro absence_words(which, absence, its_path) as case absence
    when 'unset' then 'The submit description sets no ' || which || ' file.'
    when 'unresolved' then 'The name of its ' || which || ' file cannot be worked out from the files that were read.'
    else 'Its ' || which || ' file ' || its_path || case absence
        when 'empty' then ' is empty.'
        when 'missing' then ' is missing.'
        when 'unreadable' then ' cannot be read.'
        when 'overwritten' then ' has been used again since, and is not quoted.'
        when 'stale' then ' is older than the job, and is not quoted.'
    end
end
