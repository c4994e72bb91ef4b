-- Seconds in at most two units, such as 10 h 50 min. The words are those of `duration` in reports/formats.py.
-- The list of one value only gives the rounded tenths of a second a name, so that they are worked out once.
create macro duration_text(seconds) as list_transform(
    [
        try_cast(
            case
                when abs(seconds) < 10 then floor(abs(seconds::double) * 10 + 0.5)
                when abs(seconds) < 3600 then floor(abs(seconds) + 0.5) * 10
                when abs(seconds) < 86400 then floor(abs(seconds) / 60 + 0.5) * 600
                else floor(abs(seconds) / 3600 + 0.5) * 36000
            end as bigint
        )
    ],
    lambda tenths: case
        when tenths = 0 then '0 s'
        else case when seconds < 0 then '-' else '' end || ltrim(regexp_replace(
            printf(
                ' %d d %d h %d min %g s', tenths // 864000, tenths // 36000 % 24, tenths // 600 % 60, tenths % 600 / 10
            ),
            ' 0 \w+', '', 'g'
        ))
    end
)[1]
