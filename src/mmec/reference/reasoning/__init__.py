"""Scene graphs, and the neural state machine that reasons over them."""
