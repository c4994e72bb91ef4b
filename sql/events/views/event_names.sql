-- One row per event number.
-- public: yes
select
    unnest(range(48))::smallint as event_number,
    unnest(string_split(
        'submit execute executable_error checkpointed evicted terminated image_size shadow_exception generic '
        || 'aborted suspended unsuspended held released node_execute node_terminated post_script_terminated '
        || 'globus_submit globus_submit_failed globus_up globus_down remote_error disconnected reconnected '
        || 'reconnect_failed grid_up grid_down grid_submit ad_information status_unknown status_known stage_in '
        || 'stage_out attribute_update pre_skip cluster_submit cluster_remove factory_paused factory_resumed none '
        || 'file_transfer space_reserve space_release file_complete file_used file_removed dataflow_skip '
        || 'common_files',
        ' '
    )) as event_name
