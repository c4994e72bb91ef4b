-- A file that has been read again has either been finished or been reported again.
delete from internal.issues
using staged_cursors
where issues.path = staged_cursors.path and issues.run < staged_cursors.run and issues.reason like 'unfinished last %'
