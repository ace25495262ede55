# One frame of a hold, for which regions are wanted.

uint64 hold_id
Gesture gesture
sensor_msgs/Image image
sensor_msgs/Image depth             # aligned, 32FC1 in metres; empty if there is none
sensor_msgs/CameraInfo camera_info  # all zeros if there is none
