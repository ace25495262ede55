# The scene: the objects that mmec follows, and that the image shows.

std_msgs/Header header  # stamp and frame of that image
uint32 width            # of the image, in pixels
uint32 height
Object[] objects
