-- A message with its paths, file names, ids and numbers masked, so that like messages group together.
create macro signature(message) as trim(
    message.regexp_replace('(\w+://[^/\s]+|[\w.~+-]*)/[^\s:''",;)]*', '\1/<path>', 'g')
    .regexp_replace ('(^|[^/\w.~+-])[\w.~+-]+/<path>', '\1/<path>', 'g')
    .regexp_replace ('(^|[^\w>])/<path>', '\1<path>', 'g')
    .regexp_replace ('(^|[\s''"])[\w+-]+(\.\d+)*\.[A-Za-z]\w{0,4}($|[\s''":,])', '\1<file>\3', 'g')
    .regexp_replace ('[\w-]*\d[\w-]*(\.\d+)*', '#', 'g')
    .regexp_replace ('\s+', ' ', 'g')
)
