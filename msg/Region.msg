# An object that may have been pointed at.

sensor_msgs/RegionOfInterest roi  # pixels
float32[2] anchor                 # x, y of a pixel well inside its mask
float32 prior                     # probability, from the picture alone, that it is the one
float32[] feature                 # unit SigLIP vector; zeros for a region too unlikely to get one
string detection_id               # of the outside detector's box that shows it; else empty
bool has_point                    # true where there is depth
geometry_msgs/Point point         # the anchor, in metres in the camera's optical frame
