"""Hearing and speaking. Sound is mono float32 at 16 kHz. Needs the `voice` extra."""

RATE_HZ = 16_000
