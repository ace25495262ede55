"""The graph's core on a recording, without ROS."""
