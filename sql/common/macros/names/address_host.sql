-- The host in a daemon's address. The address's alias is used if it has one; DNS is never asked.
create macro address_host(address) as case
    when address like '<%alias=%' then regexp_extract(address, 'alias=([^&>]+)', 1)
    when address like '<%' then regexp_extract(address, '^<(\[[^\]]*\]|[^:>?]*)', 1)
    else grid_host(address)
end
