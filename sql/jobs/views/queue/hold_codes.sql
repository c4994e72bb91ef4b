-- One row per hold code.
-- public: yes
select * from (
    values
    (0, 'unspecified'), (1, 'held by a user'), (2, 'Globus error'), (3, 'job policy'), (4, 'bad credential'),
    (5, 'job policy undefined'), (6, 'cannot start the program'), (7, 'cannot open output'),
    (8, 'cannot open input'), (9, 'cannot stream output'), (10, 'cannot stream input'),
    (11, 'bad transfer acknowledgement'), (12, 'output transfer failed'), (13, 'input transfer failed'),
    (14, 'bad working directory'), (15, 'submitted on hold'), (16, 'spooling input'), (17, 'shadow mismatch'),
    (18, 'bad transfer go-ahead'), (19, 'starter prepare hook failed'), (20, 'missed its deferral time'),
    (21, 'startd policy'), (22, 'cannot open the user log'), (23, 'account unusable'), (24, 'no usable shadow'),
    (25, 'bad cron settings'), (26, 'system policy'), (27, 'system policy undefined'),
    (28, 'sandbox ownership'), (29, 'sandbox ownership'), (30, 'sandbox ownership'), (31, 'sandbox ownership'),
    (32, 'input too large'), (33, 'output too large'), (34, 'out of resources'), (35, 'bad Docker image'),
    (36, 'checkpoint failed'), (37, 'EC2 error'), (38, 'EC2 error'), (39, 'EC2 error'), (40, 'EC2 error'),
    (41, 'EC2 error'), (42, 'EC2 error'), (43, 'pre script failed'), (44, 'post script failed'),
    (45, 'Singularity test failed'), (46, 'job duration exceeded'), (47, 'execute duration exceeded'),
    (48, 'shadow prepare hook failed'), (49, 'cannot switch group')
) as codes (hold_code, meaning)
