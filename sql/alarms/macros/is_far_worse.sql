-- Whether one failure rate is over twice another, and chance would give such a gap less than once in a thousand times.
create macro is_far_worse(failures, tries, other_failures, other_tries) as case
    when failures * other_tries > 2 * other_failures * tries and other_tries > 0.5
        then
            surprise(failures, tries, (failures + other_failures) / (tries + other_tries))
            + surprise(
                other_tries - other_failures, other_tries, 1 - (failures + other_failures) / (tries + other_tries)
            ) > 5
    else false
end
