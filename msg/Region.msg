# One object, in the upright picture of the message that holds it.

sensor_msgs/RegionOfInterest roi  # pixels
float32[2] anchor                 # x, y of a pixel well inside its mask
float32 prior                     # probability, from the picture alone, that it is the one
float32[] feature                 # unit SigLIP vector; zeros for a region too unlikely to get one
string detection_id               # of the outside detector's box that shows it; else empty
bool has_point                    # true where there is depth
geometry_msgs/Point point         # the anchor, in metres in that picture's optical frame

uint64 id                         # its object on `objects`
uint8[] mask                      # rows of a small grid that is stretched over roi; 1 on the object
uint32 columns                    # of that grid; 0 for no mask
float32 objectness                # 0 to 1: how likely it is a whole object
string name                       # its class, from a detector that gives one
string guess                      # its class, from a detector that is often wrong
string description                # as the robot would say it; empty if that was not needed
float64[] cuboid                  # its 3D box: the centre, the 3 by 3 axes and the sides; or empty
