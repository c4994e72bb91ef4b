-- The unit in which HTCondor counts a resource.
create macro resource_unit(its_resource) as
case when its_resource in ('memory', 'gpusmemory') then 'mib' when its_resource = 'disk' then 'kib' else 'count' end
