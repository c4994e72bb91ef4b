-- One row per address from which jobs were submitted, with the best name known for that schedd.
-- write: replace all
-- read back: address varchar, schedd varchar
select address, schedd from named_addresses
