-- One row per attempt that ended last night and did not succeed. Without any, no alarm about failures is worked out.
select job from internal.attempts
where outcome <> 'succeeded' and ended_at > pool_now() - interval 24 hour and ended_at <= pool_now()
