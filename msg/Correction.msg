# One correction that the person has confirmed.

std_msgs/Header header            # the stamp of the image that roi refers to; the frame of point
string label                      # the object as the first utterance named it, without "the" or "my"
string command                    # the first utterance
string utterance                  # the correction
sensor_msgs/RegionOfInterest roi  # pixels
sensor_msgs/CompressedImage crop  # the image inside roi, as JPEG
float32 confidence                # 0 to 1: the score before the person confirmed it
uint8 tries                       # candidates shown, this one included
bool has_point                    # true where there is depth
geometry_msgs/PointStamped point  # metres, in target_frame or else the camera's optical frame
string detection_id               # of the outside detector's box that shows it; else empty
Object[] objects                  # the first is the one in roi
string learned_as                 # the name under which it is remembered; empty if none
