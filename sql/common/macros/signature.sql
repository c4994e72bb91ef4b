-- A message with its paths, file names, ids and numbers masked, so that similar messages group together. Server names
-- and HTTP statuses are kept, because they tell one fault from another. They are marked with § first, so that the
-- later steps skip them.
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
    -- Replace each word that contains a digit with chr(2), which becomes # below. The same step appends chr(2) to each
    -- word marked with §, and the next step takes that off again.
    .regexp_replace ('(§[\w.:-]*)|[\w-]*\d[\w-]*(?:\.\d+)*', '\1' || chr(2), 'g')
    .regexp_replace ('§([\w.:-]*)\x02', '\1', 'g')
    .replace (chr(2), '#')
    .regexp_replace ('\s+', ' ', 'g')
)
