-- One row per thing not read, or gap found.
select kind, issues.path, issues.position, issues.reason, issues.run
from internal.issues
left join internal.last_reads using (path)
left join internal.streams using (stream)
where
    -- A file that has been read again has either been finished or been reported again.
    (issues.reason like 'unfinished last %' and issues.run < last_reads.run) is not true
    -- A record may also have been finished in a file that has another name by now.
    and (issues.reason like 'unfinished last record%' and issues.position < streams.read_to) is not true
union
select kind, path, null, reason, null from internal.findings
