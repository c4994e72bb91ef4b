-- A message with its paths, file names, ids and numbers masked, so that like messages group together. A server's name
-- and an HTTP status tell faults apart: they are first marked with §, and what follows that mark is kept.
create macro signature(message) as trim(
    message.replace('§', '')
    .regexp_replace ('(?i)HTTP/[\d.]+', 'HTTP', 'g')
    .regexp_replace ('(?i)((?:HTTP|status|code|error|response|returned)\W{1,3})([45]\d\d\b)', '\1§\2', 'g')
    .regexp_replace ('([ (])([45]\d\d (?:Not F|Forbid|Unauth|Internal|Bad |Service|Gateway))', '\1§\2', 'g')
    .regexp_replace ('(?i)(host:? |server |connect to )([a-z][\w-]*(?:\.[\w-]+)+)', '\1§\2', 'g')
    .regexp_replace ('(\w+://[^/\s]+|[\w.~+-]*)/[^\s:''",;)]*', '\1/<path>', 'g')
    .regexp_replace ('(^|[^/\w.~+:-])[\w.~+-]+/<path>', '\1/<path>', 'g')
    .regexp_replace ('(^|[^\w>])/<path>', '\1<path>', 'g')
    .regexp_replace ('(^|[\s''"])[\w+-]+(\.\d+)*\.[A-Za-z]\w{0,4}($|[\s''":,])', '\1<file>\3', 'g')
    .replace ('://', '://§')
    -- Both a marked word and one with a digit leave chr(2). After a marked word it is dropped again.
    .regexp_replace ('(§[\w.:-]*)|[\w-]*\d[\w-]*(?:\.\d+)*', '\1' || chr(2), 'g')
    .regexp_replace ('§([\w.:-]*)\x02', '\1', 'g')
    .replace (chr(2), '#')
    .regexp_replace ('\s+', ' ', 'g')
)
