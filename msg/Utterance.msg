# What the person said.

std_msgs/Header header  # when it was spoken; a zero stamp means now
string text
bool is_final           # false for a partial transcript, on which mmec does not act
