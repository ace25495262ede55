# Every person in one image. No boxes means that the detector ran and found nobody.

std_msgs/Header header                # stamp of that image, unchanged
sensor_msgs/RegionOfInterest[] boxes  # pixels
