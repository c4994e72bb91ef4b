-- Whether a queued job with this status has its slot.
create macro is_running(its_status) as its_status in ('running', 'suspended', 'transferring_output')
