"""The web console: one page that shows the robot, and talks to it. It knows no ROS."""
