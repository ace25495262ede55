# What the laser node is doing. Sent on every change, and at least twice a second.

std_msgs/Header header
string head                          # none, sim, maestro, jjrobots or joints
bool ready                           # false while the head is not connected; true with none
string fault                         # what is wrong with the head or the beam switch, and the fix
bool beam_on                         # true whenever the beam may be on
string reason                        # why the last request was refused or cut short; else empty
float32 pan                          # radians, positive to the left
float32 tilt                         # radians, positive upward

bool wants_people                    # the detector must run, and publish on `people`
bool watching                        # the camera shows the view in which people point
bool still                           # the head is at rest
builtin_interfaces/Time still_since  # stamp of the first image that was taken at this rest
sensor_msgs/RegionOfInterest dot     # pixels in which the dot may land at this rest
