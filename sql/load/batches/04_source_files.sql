insert into source_files by name
select * from staged_cursors
where kind <> 'schedd'
