"""Simulated people who point at things, with exact ground truth.

The world has z up and its floor at z = 0. The camera is near the z axis and looks towards +y.
"""
