"""Referring expressions: reasoning steps, the scene graph and the neural state machine."""
