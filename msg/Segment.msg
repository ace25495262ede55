# One object's outline.

float32[4] box      # x1, y1, x2, y2 in pixels
float32[2] anchor   # x, y of a pixel well inside
uint8[] mask        # rows of a small grid that is stretched over the box; 1 on the object
uint32 columns
float32 objectness  # 0 to 1: how likely it is a whole object
string name         # its class, from a detector that gives one
string guess        # its class, from a detector that is often wrong
