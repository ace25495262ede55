"""Hearing and speaking. Sound is mono float32 at 16 kHz. Needs the `voice` extra."""

RATE_HZ = 16_000
ECHO_S = 0.25
"""For this long after the robot has spoken, a microphone may still hear it."""
