-- The rows of the table `stored` whose cluster_id and proc_id appear in the table `ids`.
-- The rows are first found by their rowid, because a plain join on two keys makes DuckDB read every wanted column of
-- the whole table.
create macro rows_of_jobs(stored, ids) as table
    -- query() is needed because a table that is read through query_table() has no rowid.
    select * from query(format(
        'select * from {0} where rowid in ('
        || 'select unnest(list(found.rowid)) from {0} as found semi join {1} using (cluster_id, proc_id))',
        stored, ids
    ))
