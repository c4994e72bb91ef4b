-- One row per execution attempt in epoch or startd history.
-- public: yes
-- dated by: ended_at
-- days from: run_records.ended_at
-- export: daily
-- handed over: is_own(owner, acct_user, acct_group)
-- column source: epoch or startd.
-- column started_at: When this attempt started.
select * exclude (attempt_key, usage, stream, position) from internal.run_records
