# Where the conversation stands. A robot should pause while state is not LISTENING.

uint8 STARTING=0           # a node is not ready; utterances go straight to `command`
uint8 LISTENING=1          # the whole graph is ready
uint8 AWAITING_POINTING=2  # a correction was heard, and has no gesture yet
uint8 CONFIRMING=3         # the robot has asked "This one?"

uint8 NONE=0
uint8 CONFIRMED=1
uint8 ABORTED=2
uint8 TIMED_OUT=3
uint8 EXHAUSTED=4          # every candidate was refused

std_msgs/Header header
uint8 state
uint8 outcome              # how the last correction ended; NONE before the first has
bool busy                  # an utterance is being understood, or a question prepared
uint64 heard               # utterances received so far

# The candidate in question; zero or empty unless CONFIRMING.
uint64 id                  # for the service dialog/answer
string label
sensor_msgs/RegionOfInterest roi
uint8 tries                # candidates shown, this one included
uint64 object_id           # its id on `objects`
builtin_interfaces/Time picture_stamp  # of its picture on dialog/candidate, to which roi refers
uint64[] refused           # ids of the objects refused in the open conversation

bool searching             # a command's object is being looked for; see `reference`
