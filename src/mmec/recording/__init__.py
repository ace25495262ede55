"""Keeps each correction as a bag and a case, for studies. It knows no ROS."""
