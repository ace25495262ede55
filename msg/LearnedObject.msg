# What is known under one name.

string name
uint32 objects                    # different objects that have this name
uint32 views
uint32 refused                    # objects that count against the name
sensor_msgs/CompressedImage crop  # the newest view, as WebP with transparency
