-- One row per address from which jobs were submitted, with the best name known for that schedd.
create table internal.schedd_addresses (
    address varchar,
    schedd varchar
)
