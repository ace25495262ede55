# The regions in one frame of a hold.

std_msgs/Header header             # the frame's
uint64 hold_id
Gesture gesture
Region[] regions                   # the likeliest first
uint32 width                       # of the frame, in pixels
uint32 height
sensor_msgs/CompressedImage image  # the frame
sensor_msgs/CameraInfo camera_info # of that picture. Its R says how the camera is turned
