-- The rows of the table `stored` that have a cluster_id and proc_id of the table `ids`.
-- The rows are first found by their rowid, because a plain join on two keys makes DuckDB read every wanted column of
-- the whole table.
create macro rows_of_jobs(stored, ids) as table
    -- Through query_table(), a table has no rowid.
    select * from query(format(
        'select * from {0} where rowid in ('
        || 'select found.rowid from {0} as found semi join {1} using (cluster_id, proc_id))',
        stored, ids
    ))
