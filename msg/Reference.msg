# The object that a command refers to.

std_msgs/Header header            # the stamp of the image that roi refers to; the frame of point
string command                    # the whole utterance
string phrase                     # the words that name the object
sensor_msgs/RegionOfInterest roi  # pixels; the only field that robot_choice needs
float32 score                     # 0 to 1
bool has_point                    # true where there is depth
geometry_msgs/PointStamped point  # metres, in target_frame or else the camera's optical frame
Object[] objects                  # the first is the one in roi; empty if none was found
