# One frame of a hold, for which regions are wanted.

uint64 hold_id
Gesture gesture
sensor_msgs/Image image
sensor_msgs/Image depth             # aligned, 32FC1 in metres; empty if there is none
sensor_msgs/CameraInfo camera_info  # all zeros if there is none
float64[] pose                      # 4 by 4, from the picture's optical frame to pose_frame; or empty
string pose_frame                   # the root of the tf tree
