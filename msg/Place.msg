# A spot that is pointed at, or named as a destination.

std_msgs/Header header            # the stamp of the image that pixel refers to; the frame of point
string command                    # the utterance that named it or, once corrected, the command before
string phrase                     # the words that name the spot
float32[2] pixel                  # x, y
bool has_point                    # true where there is depth
geometry_msgs/PointStamped point  # metres, in target_frame or else the camera's optical frame
