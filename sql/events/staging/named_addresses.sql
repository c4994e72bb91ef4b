-- One row per address from which jobs were submitted, with the name of its schedd. The name comes from the schedd's own
-- ad if possible, then from the ads of most of those jobs, and as a last resort from the address's host.
-- write: scratch
with votes as (
    select address, matched_schedd, count(*) as jobs
    from internal.submissions
    group by all
),

elected as (
    select address, arg_max(matched_schedd, (jobs, matched_schedd)) as schedd
    from votes
    group by address
),

announced as (
    select address as its_key, min(schedd) as schedd
    from internal.announced_schedds
    group by address
    having count(*) = 1
),

named as (
    select
        elected.address,
        coalesce(announced.schedd, elected.schedd) as schedd,
        -- Keep the port unless it is the shared port 9618, because it is all that tells two schedds on one host apart.
        concat(address_host(elected.address), nullif(regexp_extract(elected.address, '^<[^?>]*(:\d+)', 1), ':9618'))
            as host
    from elected
    left join announced on address_key(elected.address) = announced.its_key
)

select address, coalesce(schedd, nullif(host, '')) as schedd from named
