# The truth about the simulated head, from which the camera node draws its view.

float64[9] view  # row-major rotation from the camera's optical frame to that of the source
bool beam_on
float64[3] dot   # where the beam lands, as a direction in the camera's optical frame
float64 fov      # radians, horizontal; for a source that has no intrinsics
