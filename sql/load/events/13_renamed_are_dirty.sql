insert into dirty_ids by name
select * from renamed_ids
