-- The host or remote schedd in a GridResource, or in a Globus contact.
create macro grid_host(contact) as nullif(nullif(
    lower(regexp_extract(contact, '^(?:batch\s.*@|\S+\s+)?(?:\w+://)?(\[[^\]]*\]|[^\s:/]+)', 1)), ''
), 'unknown')
