-- One row per job or attempt, with the best quote from its files (words), and why files gave no quote (silence).
-- `left_behind` names a table with one row per file, whose column `writer` identifies the job or attempt.
create macro chosen_words(left_behind) as table
    select
        writer,
        -- Prefer a kickstart record, which quotes the program itself; stderr then has only the wrapper's output. Prefer
        -- stdout to stderr only if it shows an error more clearly. A weight above 1 marks an error message.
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
        -- If one harvest read a file and a later one found it gone, keep what was read.
        qualify role not like 'no_%' or not list_contains(list(role) over (partition by writer), role[4:])
    ) as files
    group by writer
