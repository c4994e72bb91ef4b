-- The host or remote schedd in a GridResource, or in a Globus contact. The pattern is in pipeline/parsers/hosts.py.
create macro grid_host(contact) as nullif(lower(regexp_extract(contact, $grid_host, 1)), '')
