-- Per value of the column `writer` in the rows of files that `left_behind` names: the job's most telling words, and
-- why there are none, if there are none.
create macro chosen_words(left_behind) as table
    select
        writer,
        -- A kickstart record quotes the program itself; stderr is then only the wrapper's.
        -- Stdout is quoted only where it says more of a failure than stderr. Weights above 1 are errors.
        arg_min(
            { 'quote': quote, 'headline': headline, 'path': path, 'weight': weight },
            (role <> 'kickstart', -greatest(weight, 1), role)
        ) filter (where quote is not null and role in ('kickstart', 'stderr', 'stdout')) as words,
        case
            when count(path) = 0 and count(absence) = 2 and min(absence) = max(absence)
                then absence_words('error or output', min(absence), null)
            else nullif(concat_ws(
                ' ',
                min(absence_words('error', absence, path)) filter (where role in ('stderr', 'no_stderr')),
                min(absence_words('output', absence, path)) filter (where role in ('stdout', 'no_stdout'))
            ), '')
        end as silence,
        bool_or(role in ('stderr', 'stdout')) as was_read,
        bool_or(role = 'no_stderr' and absence = 'unset') as is_stderr_unset,
        min(path) filter (where role in ('stderr', 'no_stderr')) as stderr_path,
        min(path) filter (where role in ('stdout', 'no_stdout', 'kickstart')) as stdout_path
    from (
        select * from query_table(left_behind)
        -- What one harvest read stays when a later one finds the file gone.
        qualify role not like 'no_%' or not list_contains(list(role) over (partition by writer), role[4:])
    ) as files
    group by writer
