"""Aiming the laser, and the rules for its beam."""
