insert into source_files by name
select * exclude (run) from staged_cursors
where kind <> 'schedd'
