-- The host in a daemon's address: its alias if it has one. No name is looked up.
create macro address_host(address) as case
    when address like '<%alias=%' then regexp_extract(address, 'alias=([^&>]+)', 1)
    when address like '<%' then regexp_extract(address, '^<(\[[^\]]*\]|[^:>?]*)', 1)
    else grid_host(address)
end
