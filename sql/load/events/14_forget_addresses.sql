delete from internal.schedd_addresses
