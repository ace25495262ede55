"""The objects round the robot: their ids, and where each one is as the camera moves."""
