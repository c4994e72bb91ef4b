delete from source_files
where path in (select staged_cursors.path from staged_cursors)
