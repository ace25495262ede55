"""Every person in view, for the beam's rules."""
