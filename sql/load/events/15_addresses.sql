insert into internal.schedd_addresses by name
select * from named_addresses
