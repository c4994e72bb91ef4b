-- One row per job that left the queue, with its global_job_id and the value of one attribute of its ad. The value is
-- written as in job_ads, and is NULL if the ad lacks the attribute. The name is not case-sensitive. Reads the lake.
-- public: yes
create macro job_attribute(attribute_name) as table
    with firsts as (
        select
            stream,
            position,
            case
                when regexp_matches(text, '^(?i)' || regexp_escape(attribute_name) || ' = ')
                    then chr(10) || split_part(text, chr(10), 1)
                else regexp_extract(text, '(?i)\n' || regexp_escape(attribute_name) || ' = .*')
            end as line
        from internal.lake_ads
        where stream in (select job_records.stream from internal.job_records)
    ),

    -- If an ad repeats an attribute, the last value counts. Finding the last takes three times as long as finding the
    -- first, so it is done only for ads that have repeats.
    lasts as (
        select
            stream,
            position,
            chr(10) || regexp_extract_all(text, '(?im)^' || regexp_escape(attribute_name) || ' = .*')[-1] as line
        from internal.lake_ads
        semi join internal.job_records
            on
                lake_ads.stream = job_records.stream and lake_ads.position = job_records.position
                and job_records.has_repeats
    )

    select
        job_records.global_job_id,
        case
            -- The banner line of a history file starts with ***, and is not an attribute.
            when attribute_name not like '***%'
                then substr(nullif(coalesce(lasts.line, firsts.line), ''), length(attribute_name) + 5)
        end as value
    from internal.job_records
    left join firsts using (stream, position)
    left join lasts using (stream, position)
