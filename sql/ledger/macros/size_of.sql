-- The size of a request in a few words, by what is hardest to find for it.
create macro size_of(cores, gpus, memory_mb) as case
    when gpus > 1 then '2 or more GPUs'
    when gpus > 0 then '1 GPU'
    when memory_mb > 8192 * cores then 'over 8 GiB a core'
    when cores >= 8 then '8 or more cores'
    when cores > 1 then '2 to 7 cores'
    else '1 core'
end
