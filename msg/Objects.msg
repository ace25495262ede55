# The scene: the objects that mmec follows, and that the image shows.

std_msgs/Header header  # that image's stamp; target_frame, or else the camera's optical frame
uint32 width            # of the image, in pixels
uint32 height
Object[] objects
