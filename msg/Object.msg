# One object of the scene, in the image of the message that holds it.

uint64 id                         # the same for as long as mmec follows the object
string description                # as the robot would say it: "the blue mug"
sensor_msgs/RegionOfInterest roi  # pixels
sensor_msgs/CompressedImage mask  # PNG of the roi's size; not zero on the object
bool has_pose                     # true where there is depth
geometry_msgs/Pose pose           # the centre and the axes of its 3D box, in metres in the header's frame
geometry_msgs/Vector3 size        # the box's sides along those axes, in metres
float32 score                     # 0 to 1: how likely it is the one meant; 0 if nothing is asked
