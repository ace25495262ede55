# What one tracked frame shows.

std_msgs/Header header  # the frame's
Gesture[<=1] gesture    # the likeliest; empty if no arm is in view
uint64 hold_id          # the hold that this frame is part of; 0 if none
float32 hold_duration   # seconds so far
float32 hold_score      # the mean score of its gestures
