# A pointing gesture, in pixels: x right, y down. Rays are unit vectors from tip, zero if unknown.

float32 score          # 0 to 1; from 0.5, the picture alone shows that the person points
float32[2] tip         # the fingertip
float32[2] ray         # the best guess, from all rays
float32 spread         # its standard deviation, in radians
float32[2] finger_ray  # knuckle to fingertip
float32[2] eye_ray     # eye to fingertip
float32 hand_length
float32[] person       # x, y of points that lie on the person
float32[] joints       # x, y, z of eye, shoulder, elbow, wrist, knuckle and fingertip; NaN if unseen.
                       # z is a guess from the pose: pixels further from the camera than the wrist
float32[] limbs        # x1, y1, x2, y2, radius of each part of everybody in view
