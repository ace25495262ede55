# Every person in one image. No boxes means that the detector ran and found nobody.

std_msgs/Header header                # stamp of that image, unchanged
sensor_msgs/RegionOfInterest[] boxes  # pixels
builtin_interfaces/Time still_since   # from the LaserState whose `dot` was searched for faces. At
                                      # another rest the boxes block, but clear nothing. Zero: any.
