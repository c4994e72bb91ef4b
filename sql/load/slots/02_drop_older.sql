delete from internal.slot_records
where stream not in (
    select max(streams.stream)
    from internal.streams
    where streams.form = 'machines' or streams.stream in (select kept.stream from internal.slot_records as kept)
    group by streams.path
)
