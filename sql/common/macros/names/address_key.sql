-- The part of a daemon's address that tells it from every other daemon: host, port and shared-port socket.
create macro address_key(address) as
regexp_extract(address, '^<?([^?>]*)', 1) || '/' || regexp_extract(address, 'sock=([^&>]+)', 1)
