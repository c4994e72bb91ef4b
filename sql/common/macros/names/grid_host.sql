-- The host or remote schedd in a GridResource, or in a Globus contact.
-- Ads are read with the same pattern in pipeline/parsers/ads/labels.py, and a test keeps the two alike.
create macro grid_host(contact) as nullif(lower(regexp_extract(
    contact, '^\s*(?:batch\s.*@|\S+\s+)?(?:\w+://)?(?:(?i:unknown)(?:[\s:/]|$)|(\[[^\]]*\]|[^\s:/]+))', 1
)), '')
